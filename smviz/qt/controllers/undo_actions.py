"""The Undo and Redo commands, whose titles name the edit."""

from smviz.qt.actions import ActionRegistry
from smviz.qt.commands import Command
from smviz.qt.controllers.workspace_controller import WorkspaceController


def bind_undo_commands(controller: WorkspaceController, commands: ActionRegistry) -> None:
    history = controller.undo_group

    def can_undo() -> bool:
        return history.canUndo() or controller.is_edit_pending

    def show_edit_name(command: Command, edit_name: str) -> None:
        commands[command].setText(f"{command.value.title} {edit_name}".strip())

    commands.bind_handler(Command.UNDO, controller.undo_edit, can_undo)
    commands.bind_handler(Command.REDO, controller.redo_edit, history.canRedo)
    history.undoTextChanged.connect(lambda name: show_edit_name(Command.UNDO, name))
    history.redoTextChanged.connect(lambda name: show_edit_name(Command.REDO, name))
