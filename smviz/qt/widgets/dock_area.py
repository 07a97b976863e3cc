"""Side panels that the user can move, resize and collapse around a page's main content."""

from collections.abc import Collection

from PySide6.QtCore import QByteArray, QEvent, QObject, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QGuiApplication, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QDockWidget,
    QFrame,
    QMainWindow,
    QStyle,
    QStyleOptionToolButton,
    QToolButton,
    QWidget,
)

from smviz.qt.font_scaling import get_font_scale
from smviz.qt.widgets.builders import create_column, create_row, set_box_layout
from smviz.qt.widgets.buttons import create_icon_button
from smviz.qt.widgets.elided_label import ElidedLabel

LEFT_AREA = Qt.DockWidgetArea.LeftDockWidgetArea
RIGHT_AREA = Qt.DockWidgetArea.RightDockWidgetArea
BOTTOM_AREA = Qt.DockWidgetArea.BottomDockWidgetArea


class _VerticalButton(QToolButton):
    """The button at the edge of the page that expands a collapsed panel."""

    def __init__(self, title: str) -> None:
        name = f"Expand the {title} panel"
        super().__init__()
        self.setText(title)
        self.setAccessibleName(name)
        self.setToolTip(name)
        self.setProperty("kind", "edge")

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.height() + 6, metrics.horizontalAdvance(self.text()) + 24)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionToolButton()
        self.initStyleOption(option)
        option.rect = self.rect().transposed()
        with QPainter(self) as painter:
            painter.translate(self.width(), 0)
            painter.rotate(90)
            self.style().drawComplexControl(
                QStyle.ComplexControl.CC_ToolButton, option, painter, self
            )


class SidePanel(QDockWidget):
    """A dock that is expanded while `action` is checked."""

    def __init__(
        self, name: str, title: str, content: QWidget, size: int, action: QAction | None
    ) -> None:
        super().__init__(title)
        self.setObjectName(name)
        self.setAccessibleName(f"{title} panel")
        self.default_size = size
        self.preferred_size = size
        """The size that the user chose. Qt forgets it whenever a minimum size exceeds it."""
        self.fixed_size = size
        """The size at font scale 1 while the area's panels are fixed."""
        self.has_own_action = action is None
        self.action = action or QAction(title, self, checkable=True)
        self.is_open_by_default = True
        self.expand_button = _VerticalButton(title)
        self.expand_button.clicked.connect(self.expand)
        self.collapse_button = create_icon_button("collapse", f"Collapse the {title} panel")
        self.collapse_button.clicked.connect(self.collapse)
        self.header = create_row(
            (ElidedLabel(title, "panel"), 1), self.collapse_button, spacing=0, kind="panel"
        )
        self.setTitleBarWidget(create_column(self.header))
        self.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetMovable)
        self.setAllowedAreas(LEFT_AREA | RIGHT_AREA | BOTTOM_AREA)
        self.setWidget(content)

    def expand(self) -> None:
        self.action.setChecked(True)

    def collapse(self) -> None:
        self.action.setChecked(False)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.collapse()


class DockArea(QWidget):
    """`centre` with side panels. The window lists them in its View menu and stores their state."""

    def __init__(self, name: str, centre: QWidget) -> None:
        super().__init__()
        self.setObjectName(f"{name}_docks")
        self.panels: dict[str, SidePanel] = {}
        self._host = QMainWindow(dockOptions=QMainWindow.DockOption.AllowTabbedDocks)
        self._host.setWindowFlags(Qt.WindowType.Widget)
        self._host.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self._host.setCentralWidget(centre)
        self._host.setCorner(Qt.Corner.BottomLeftCorner, LEFT_AREA)
        self._host.setCorner(Qt.Corner.BottomRightCorner, RIGHT_AREA)
        self._edges: dict[Qt.DockWidgetArea, QFrame] = {}
        for area in LEFT_AREA, RIGHT_AREA:
            self._edges[area] = create_column(None)
            self._edges[area].setProperty(
                "kind", "left edge" if area == LEFT_AREA else "right edge"
            )
        self._default_areas: dict[str, Qt.DockWidgetArea] = {}
        self._fixed_names: Collection[str] | None = None
        self._user_state = QByteArray()
        self._size_inputs: object = None
        self._sizes_at_press: dict[SidePanel, int] = {}
        self._size_timer = QTimer(self, singleShot=True, interval=0)
        self._size_timer.timeout.connect(self._apply_sizes)
        self._host.installEventFilter(self)
        parts = self._edges[LEFT_AREA], (self._host, 1), self._edges[RIGHT_AREA]
        set_box_layout(self, *parts, across=True)

    @property
    def is_fixed(self) -> bool:
        return self._fixed_names is not None

    def add_panel(
        self,
        name: str,
        title: str,
        content: QWidget,
        area: Qt.DockWidgetArea = RIGHT_AREA,
        size: int = 280,
        *,
        is_open: bool = True,
        action: QAction | None = None,
    ) -> SidePanel:
        """Add `content` as a panel that is `size` pixels wide, or high in the bottom area.

        A checkable `action` replaces the panel's own toggle, its edge button and `is_open`.
        """
        panel = self.panels[name] = SidePanel(name, title, content, size, action)
        self._default_areas[name] = area
        self._host.addDockWidget(area, panel)
        if action:
            action.visibleChanged.connect(self._update_panels)
        else:
            panel.is_open_by_default = is_open
            panel.action.setChecked(is_open)
        panel.action.toggled.connect(self._update_panels)
        self._update_panels()
        return panel

    def set_fixed_panels(self, names: Collection[str] | None) -> None:
        """Show exactly the panels `names`, without headers. None restores the user's layout."""
        was_fixed = self._fixed_names is not None
        if names is not None and not was_fixed:
            self._user_state = self._host.saveState()
        self._fixed_names = names
        if names is None and was_fixed:
            self._host.restoreState(self._user_state)
        self._update_panels()

    def move_panel(self, name: str, area: Qt.DockWidgetArea) -> None:
        if self._host.dockWidgetArea(self.panels[name]) != area:
            self._host.addDockWidget(area, self.panels[name])

    def resize_panel(self, panel: SidePanel, size: int) -> None:
        """Set the width of `panel` to `size` pixels, or its height in the bottom area."""
        for other in self.panels.values():
            if self._host.dockWidgetArea(other) == self._host.dockWidgetArea(panel):
                other.preferred_size = size
        self._apply_sizes()

    def set_panel_height(self, panel: SidePanel, height: int) -> None:
        self._host.resizeDocks([panel], [height], Qt.Orientation.Vertical)

    def scale_panel(self, panel: SidePanel, factor: float) -> None:
        self.resize_panel(panel, round(self._get_size(panel) * factor))

    def _get_size(self, panel: SidePanel) -> int:
        return panel.height() if self._is_at_bottom(panel) else panel.width()

    def _is_at_bottom(self, panel: SidePanel) -> bool:
        return self._host.dockWidgetArea(panel) == BOTTOM_AREA

    def reset_panels(self) -> None:
        """Restore the default position and size of every panel."""
        for name, panel in self.panels.items():
            self._host.addDockWidget(self._default_areas[name], panel)
            panel.preferred_size = panel.default_size
            if panel.has_own_action:
                panel.action.setChecked(panel.is_open_by_default)
        self._update_panels()

    def _update_panels(self) -> None:
        is_fixed = self._fixed_names is not None
        for name, panel in self.panels.items():
            is_open = panel.action.isChecked() and panel.action.isVisible()
            is_shown = is_open if self._fixed_names is None else name in self._fixed_names
            is_left = self._host.dockWidgetArea(panel) == LEFT_AREA
            layout = self._edges[LEFT_AREA if is_left else RIGHT_AREA].layout()
            assert isinstance(layout, QBoxLayout)
            if layout.indexOf(panel.expand_button) < 0:
                layout.insertWidget(layout.count() - 1, panel.expand_button)
            has_button = panel.has_own_action and not (is_fixed or is_open)
            # The focus moves between the two buttons, so that the keyboard can undo a toggle.
            had_focus = panel.collapse_button.hasFocus() or panel.expand_button.hasFocus()
            panel.expand_button.setVisible(has_button)
            panel.header.setVisible(not is_fixed)
            panel.setVisible(is_shown)
            if had_focus and (has_button or is_shown):
                (panel.expand_button if has_button else panel.collapse_button).setFocus()
        for edge in self._edges.values():
            edge.setVisible(any(not b.isHidden() for b in edge.findChildren(_VerticalButton)))
        self._size_inputs = None
        self._apply_sizes()

    def _apply_sizes(self) -> None:
        """Give each visible panel its size. Of several in one area, the largest decides."""
        panels = [panel for panel in self.panels.values() if panel.isVisible()]
        scale = get_font_scale(self)
        sizes = [round(p.fixed_size * scale) if self.is_fixed else p.preferred_size for p in panels]
        minimums = [part.minimumSizeHint() for part in (self._host, *panels)]
        inputs = panels, sizes, minimums, self._host.size()
        # Resizing a dock requests a layout, which leads back here.
        if inputs == self._size_inputs or (self._sizes_at_press and QGuiApplication.mouseButtons()):
            return
        self._size_inputs = inputs
        for panel, size in sorted(zip(panels, sizes, strict=True), key=lambda pair: pair[1]):
            axis = (
                Qt.Orientation.Vertical if self._is_at_bottom(panel) else Qt.Orientation.Horizontal
            )
            self._host.resizeDocks([panel], [size], axis)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize, QEvent.Type.Show):
            self._size_timer.start()
        elif event.type() == QEvent.Type.MouseButtonPress:
            self._sizes_at_press = {panel: self._get_size(panel) for panel in self.panels.values()}
        elif event.type() == QEvent.Type.MouseButtonRelease:  # may end the drag of a separator
            old_sizes, self._sizes_at_press = self._sizes_at_press, {}
            new_sizes = {panel: self._get_size(panel) for panel in old_sizes}
            for panel, size in new_sizes.items():
                if size != old_sizes[panel]:
                    self.resize_panel(panel, size)
        return False

    def save_state(self, settings: QSettings) -> None:
        prefix = f"docks/{self.objectName()}"
        state = self._host.saveState() if self._fixed_names is None else self._user_state
        settings.setValue(f"{prefix}/layout", state)
        for name, panel in self.panels.items():
            settings.setValue(f"{prefix}/{name}_is_open", panel.action.isChecked())
            settings.setValue(f"{prefix}/{name}_size", panel.preferred_size)

    def restore_state(self, settings: QSettings) -> None:
        prefix = f"docks/{self.objectName()}"
        state = settings.value(f"{prefix}/layout")
        if not (isinstance(state, QByteArray) and self._host.restoreState(state)):
            return
        for name, panel in self.panels.items():
            if (
                isinstance(size := settings.value(f"{prefix}/{name}_size", 0, int), int)
                and size > 0
            ):
                panel.preferred_size = size
            if panel.has_own_action:
                is_open = settings.value(f"{prefix}/{name}_is_open", panel.is_open_by_default, bool)
                panel.action.setChecked(bool(is_open))
        self._update_panels()
