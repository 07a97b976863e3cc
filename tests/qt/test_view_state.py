import json

import pytest


def capture_state(user):
    user.wait_until_idle()
    user.window.controller.capture_view_state()
    return json.loads(json.dumps(user.window.controller.workspace.view_state))


def set_up_learn(user):
    user.press_keys("Right", "Ctrl+Right", "Ctrl+Right", "Ctrl+R")
    user.enter_text(user.window.toolbar.search_field, "ab")
    assert user.cursor[2] is not None


def set_up_monoid(user):
    page = user.window.monoid_page
    user.enter_text(page.expression_field, "(xy)*")
    page.monoid_views.tabs.setCurrentIndex(1)
    user.enter_text(user.window.toolbar.search_field, "xyx")


def set_up_evaluate(user):
    user.window.evaluate_page.seed_box.setValue(3)
    user.click_widget(user.window.evaluate_page.split_button)


def set_up_compare(user):
    user.select_item(user.window.compare_page.sides[1].run_box, "future")
    user.window.compare_page.go_to_step(2)


def set_up_search(user):
    page = user.window.search_page
    page.move_limit_box.setValue(2000)
    user.click_widget(page.start_button)
    assert len(page.history) > 1
    page.select_move(0)


SET_UP = {
    "learn": set_up_learn,
    "monoid": set_up_monoid,
    "evaluate": set_up_evaluate,
    "compare": set_up_compare,
    "search": set_up_search,
}


@pytest.mark.parametrize("page", SET_UP)
def test_workspace_reopens_to_same_view(launch, tmp_path, page):
    user = launch()
    user.click_command_button(f"page_{page}")
    SET_UP[page](user)
    expected = capture_state(user)
    user.window.save_controller.write_file(tmp_path / "saved.smviz")
    user.wait_until_idle()
    reopened = launch(tmp_path / "saved.smviz")
    assert capture_state(reopened) == expected
    assert reopened.window.stack.current_page.name == page
    assert not reopened.window.controller.workspace.has_unsaved_changes


def test_invalid_view_state_is_ignored(user):
    def replace_values(state, value):
        if isinstance(state, dict):
            return {key: replace_values(item, value) for key, item in state.items()}
        return value

    controller = user.window.controller
    user.click_command_button("page_monoid")
    state = capture_state(user)
    for value in None, -1, 10**6, 10**30, "x", ["x", "y"], [1], {}:
        controller.workspace.view_state = replace_values(state, value)
        controller.open_workspace(controller.workspace)
        for page in user.window.stack.pages:
            page.activate()
            user.wait_until_idle()
        assert user.cursor == (0, None, None) and user.window.monoid_page.inspection
