"""The title, keys and menu position of every command. Its owner binds the behaviour."""

from dataclasses import dataclass
from enum import Enum

from smviz.qt.keys import format_keys


class Menu(Enum):
    FILE = "&File"
    EDIT = "&Edit"
    RUN = "&Run"
    DEBUG = "&Debug"
    VIEW = "&View"
    TEACH = "&Teach"
    HELP = "&Help"


@dataclass(frozen=True)
class CommandSpec:
    menu: Menu
    title: str
    keys: str = ""
    default_checked: bool | None = None
    """None for a command that is not checkable."""
    group: str = ""
    """Checkable commands with the same group are mutually exclusive."""
    button_text: str = ""
    icon: str = ""
    starts_section: bool = False
    """Whether a separator precedes the command in its menu."""
    is_submenu: bool = False


class Command(Enum):
    """The commands, in menu order."""

    NEW = CommandSpec(Menu.FILE, "New Em&pty Sample", "Ctrl+N")
    NEW_FROM = CommandSpec(Menu.FILE, "New Sample &from an Expression…", "Ctrl+Shift+N")
    OPEN = CommandSpec(Menu.FILE, "&Open Traces or Workspace…", "Ctrl+O", icon="open")
    IMPORT = CommandSpec(Menu.FILE, "&Import…")
    RECENT_FILES = CommandSpec(Menu.FILE, "Open &Recent", is_submenu=True)
    BUNDLED_SAMPLES = CommandSpec(Menu.FILE, "Open &Sample", is_submenu=True)
    OPEN_LANGUAGE = CommandSpec(
        Menu.FILE,
        "Open &Automaton or Model…",
        "Ctrl+Shift+O",
        button_text="Open…",
        starts_section=True,
    )
    DRAW_AUTOMATON = CommandSpec(Menu.FILE, "Draw an Au&tomaton", "Ctrl+D", button_text="Draw")
    GENERATE = CommandSpec(Menu.FILE, "&Generate Samples…", button_text="Generate…")
    SAVE = CommandSpec(Menu.FILE, "Save &Workspace", "Ctrl+S", starts_section=True)
    SAVE_AS = CommandSpec(Menu.FILE, "Sa&ve Workspace As…", "Ctrl+Shift+S")
    SAVE_SAMPLE = CommandSpec(Menu.FILE, "Save the Samp&le As…")
    SAVE_INTERFIX = CommandSpec(Menu.FILE, "Save or Export the Mo&noid…", "Ctrl+M")
    SAVE_PREFIX = CommandSpec(Menu.FILE, "Save or Export the &DFA…", "Ctrl+Shift+M")
    EXPORT_GENERATORS = CommandSpec(
        Menu.FILE, "Export for GAP or libsemigro&ups…", button_text="Export to GAP…"
    )
    SAVE_AUTOMATON = CommandSpec(Menu.FILE, "Save the Drawn Auto&maton As…")
    EXPORT = CommandSpec(
        Menu.FILE, "&Export a Figure or Slides…", "Ctrl+E", starts_section=True, icon="export"
    )
    HOMEWORK = CommandSpec(Menu.FILE, "Make &Homework…")
    CHECK_STEPS = CommandSpec(Menu.FILE, "&Check Steps…")
    QUIT = CommandSpec(Menu.FILE, "&Quit", "Ctrl+Q", starts_section=True)

    UNDO = CommandSpec(Menu.EDIT, "&Undo", "Ctrl+Z")
    REDO = CommandSpec(Menu.EDIT, "&Redo", "Ctrl+Shift+Z; Ctrl+Y")
    EDIT = CommandSpec(Menu.EDIT, "&Add or Change a Word", "Ctrl+I")
    EDIT_AUTOMATON = CommandSpec(
        Menu.EDIT, "&Edit the Inspected Language as an Automaton", button_text="Edit"
    )
    COPY_FIGURE = CommandSpec(
        Menu.EDIT, "Cop&y the Figure", "Ctrl+Shift+C", starts_section=True, icon="copy"
    )
    FIND = CommandSpec(Menu.EDIT, "&Find a Word", "Ctrl+F", icon="find")
    TRY = CommandSpec(Menu.EDIT, "&Try a Pair", "Ctrl+T")
    DESELECT = CommandSpec(Menu.EDIT, "&Clear the Selection", "Ctrl+Shift+A")
    EXPRESSION_SYNTAX = CommandSpec(
        Menu.EDIT, "A&mbiguous Expressions", is_submenu=True, starts_section=True
    )

    PLAY = CommandSpec(Menu.RUN, "&Play or Pause", "Space", default_checked=False, icon="play")
    STEP = CommandSpec(Menu.RUN, "&Next Step", "Right", icon="next")
    STEP_BACK = CommandSpec(Menu.RUN, "Pre&vious Step", "Left", icon="previous")
    TRIAL = CommandSpec(Menu.RUN, "Next &Trial", "Shift+Right", icon="next")
    TRIAL_BACK = CommandSpec(Menu.RUN, "Previous T&rial", "Shift+Left", icon="previous")
    PAIR = CommandSpec(Menu.RUN, "Next &Forced Pair", "Ctrl+Right", icon="next")
    PAIR_BACK = CommandSpec(Menu.RUN, "Previous F&orced Pair", "Ctrl+Left", icon="previous")
    START = CommandSpec(Menu.RUN, "Back to the &Start", "Home", icon="start", starts_section=True)
    END = CommandSpec(Menu.RUN, "Run to the &End", "End", icon="end")
    GO_TO = CommandSpec(Menu.RUN, "&Go to Step…", "Ctrl+G")
    CANCEL = CommandSpec(Menu.RUN, "&Cancel", "Esc")
    SWITCH = CommandSpec(Menu.RUN, "Switc&h Active Graph", "F6", starts_section=True)
    LINK = CommandSpec(
        Menu.RUN,
        "&Link Both Graphs",
        "Ctrl+L",
        default_checked=False,
        button_text="Link",
        icon="link",
    )

    DEBUGGER = CommandSpec(
        Menu.DEBUG,
        "Show the &Debugger",
        "F12",
        default_checked=False,
        button_text="Debugger",
        icon="debugger",
    )
    HEURISTIC = CommandSpec(Menu.DEBUG, "Load Your Own &Heuristic…")
    TARGET = CommandSpec(Menu.DEBUG, "Load a &Target…")
    MINIMAL_MONOID = CommandSpec(
        Menu.DEBUG, "Find the Sma&llest Monoid…", button_text="Smallest Monoid…"
    )
    MINIMAL_DFA = CommandSpec(Menu.DEBUG, "Find the Small&est DFA…", button_text="Smallest DFA…")
    CONTINUE = CommandSpec(
        Menu.DEBUG, "&Continue to a Breakpoint", "F5", button_text="Continue", starts_section=True
    )
    FIRST_WRONG = CommandSpec(
        Menu.DEBUG, "Go to the First &Wrong Step", "F8", button_text="First wrong"
    )
    SHRINK = CommandSpec(Menu.DEBUG, "&Shrink to the First Wrong Step", button_text="Shrink")
    OVERRIDE_MERGE = CommandSpec(Menu.DEBUG, "&Merge the Pair in View Instead", starts_section=True)
    OVERRIDE_PROMOTE = CommandSpec(Menu.DEBUG, "&Promote Instead")
    OVERRIDE_FORBID = CommandSpec(Menu.DEBUG, "&Forbid the Pair in View")
    REMOVE_RUN = CommandSpec(Menu.DEBUG, "&Remove This Run", button_text="✕")
    BOOKMARK = CommandSpec(
        Menu.DEBUG,
        "&Bookmark This Step",
        "Ctrl+B",
        default_checked=False,
        button_text="◆ Bookmark",
        starts_section=True,
    )
    NEXT_BOOKMARK = CommandSpec(Menu.DEBUG, "&Next Bookmark", "F2")
    PREVIOUS_BOOKMARK = CommandSpec(Menu.DEBUG, "Pre&vious Bookmark", "Shift+F2")

    PAGE_LEARN = CommandSpec(
        Menu.VIEW, "&Learn", "Ctrl+1", default_checked=True, group="page", icon="learn"
    )
    PAGE_MONOID = CommandSpec(
        Menu.VIEW, "&Monoid", "Ctrl+2", default_checked=False, group="page", icon="monoid"
    )
    PAGE_EVALUATE = CommandSpec(
        Menu.VIEW, "&Evaluate", "Ctrl+3", default_checked=False, group="page", icon="evaluate"
    )
    PAGE_COMPARE = CommandSpec(
        Menu.VIEW, "&Compare", "Ctrl+4", default_checked=False, group="page", icon="compare"
    )
    PAGE_SEARCH = CommandSpec(
        Menu.VIEW, "Searc&h", "Ctrl+5", default_checked=False, group="page", icon="search"
    )
    PAGE_EXPERIMENT = CommandSpec(
        Menu.VIEW, "Exper&iment", "Ctrl+6", default_checked=False, group="page", icon="experiment"
    )
    ZOOM_IN = CommandSpec(
        Menu.VIEW, "&Zoom In", "Ctrl++; Ctrl+=", starts_section=True, icon="zoom_in"
    )
    ZOOM_OUT = CommandSpec(Menu.VIEW, "Zoom &Out", "Ctrl+-", icon="zoom_out")
    FIT = CommandSpec(Menu.VIEW, "&Fit", "Ctrl+0", icon="fit")
    GROW = CommandSpec(Menu.VIEW, "Enl&arge the Pane in Focus", "Ctrl+]")
    NARROW = CommandSpec(Menu.VIEW, "Red&uce the Pane in Focus", "Ctrl+[")
    FOCUS = CommandSpec(
        Menu.VIEW, "S&witch between the Whole Graph and the Step", "M", icon="focus"
    )
    SINGLE_GRAPH = CommandSpec(
        Menu.VIEW, "Show O&nly the Active Graph", "F7", default_checked=False, icon="maximise"
    )
    SIDE_PANELS = CommandSpec(Menu.VIEW, "Collapse or E&xpand the Side Panels", "F9", icon="panels")
    PANELS = CommandSpec(Menu.VIEW, "&Panels", is_submenu=True)
    FREQUENCIES = CommandSpec(
        Menu.VIEW,
        "Fre&quencies",
        "Ctrl+R",
        default_checked=False,
        starts_section=True,
        icon="frequencies",
    )
    RIGHT_EDGES = CommandSpec(
        Menu.VIEW, "&Right Edges", default_checked=True, button_text="Right ·a", icon="right_edges"
    )
    LEFT_EDGES = CommandSpec(
        Menu.VIEW, "Lef&t Edges", default_checked=True, button_text="Left a·", icon="left_edges"
    )
    THEME_SYSTEM = CommandSpec(
        Menu.VIEW, "&System Theme", default_checked=True, group="theme", starts_section=True
    )
    THEME_LIGHT = CommandSpec(Menu.VIEW, "Li&ght Theme", default_checked=False, group="theme")
    THEME_DARK = CommandSpec(Menu.VIEW, "&Dark Theme", default_checked=False, group="theme")

    PREDICT = CommandSpec(
        Menu.TEACH,
        "&Predict Each Step",
        "Ctrl+P",
        default_checked=False,
        button_text="Predict",
        icon="predict",
    )
    PSEUDOCODE = CommandSpec(
        Menu.TEACH,
        "Show the &Algorithm",
        "Ctrl+K",
        default_checked=False,
        button_text="Algorithm",
        icon="algorithm",
    )
    PRESENT = CommandSpec(
        Menu.TEACH, "P&resent", "F11; Shift+F5", default_checked=False, icon="present"
    )
    CAPTURE = CommandSpec(
        Menu.TEACH,
        "&Capture This View as a Scene…",
        "Ctrl+Shift+K",
        button_text="Capture…",
        icon="add",
        starts_section=True,
    )
    LECTURE = CommandSpec(Menu.TEACH, "Show the &Lecture", "Ctrl+Shift+L", default_checked=False)
    PRESENT_LECTURE = CommandSpec(
        Menu.TEACH, "Pre&sent the Lecture", "Ctrl+Shift+R", button_text="Present", icon="present"
    )
    EXPORT_LECTURE = CommandSpec(
        Menu.TEACH, "&Export the Lecture…", button_text="Export…", icon="export"
    )
    FORWARD = CommandSpec(Menu.TEACH, "&Next Scene or Step", "PgDown", starts_section=True)
    BACK = CommandSpec(Menu.TEACH, "Pre&vious Scene or Step", "PgUp")

    TOUR = CommandSpec(Menu.HELP, "Guided &Tour", "F1", button_text="Tour", icon="tour")
    SHORTCUTS = CommandSpec(Menu.HELP, "&Keyboard Shortcuts", "Ctrl+/")
    ABOUT = CommandSpec(Menu.HELP, "&About smviz")

    @classmethod
    def from_name(cls, name: str) -> "Command":
        """Return the command that a resource file or a script calls `name`, in lower case."""
        return cls[name.upper()]

    def format_key(self) -> str:
        """Return the native name of the primary shortcut."""
        return format_keys(self.value.keys)
