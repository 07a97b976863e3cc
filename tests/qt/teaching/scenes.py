"""Helpers that capture and play scenes in the real window."""

from smviz.qt.teaching.scene_dialog import SceneDialog


def get_lecture_controller(user):
    return user.window.teaching_controller.lecture_controller


def get_player(user):
    return user.window.teaching_controller.player


def wait_for_scene(user):
    user.wait_until_idle()
    user.qtbot.waitUntil(lambda: not get_player(user).is_busy, timeout=120_000)
    user.wait_until_idle()


def press_scene_keys(user, *keys):
    for key in keys:
        user.press_keys(key)
        wait_for_scene(user)


def submit_scene_dialog(user, title, note=""):
    dialog = user.find_dialog(SceneDialog)
    dialog.title_field.setText(title)
    dialog.note_field.setPlainText(note)
    dialog.accept()
    user.activate_window()


def capture_scene(user, title, note=""):
    user.press_shortcut("capture")
    submit_scene_dialog(user, title, note)


def list_titles(user):
    return [scene.title for scene in user.window.controller.lecture.scenes]


def get_scene_text(user):
    return get_lecture_controller(user).scene_panel.text.toPlainText().replace("\xa0", " ")


def export_lecture(user, path):
    user.window.commands.get_by_name("export_lecture").trigger()
    user.answer_dialog(path)
    wait_for_scene(user)
    user.activate_window()
