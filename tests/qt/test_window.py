def test_window_state_is_restored(launch):
    user = launch()
    user.click_command_button("debugger")
    user.click_command_button("left_edges")
    docks = user.learn_page.docks
    default = user.learn_page.sample_panel.width()
    docks.resize_panel(docks.panels["sample"], 400)
    user.click_widget(docks.panels["step"].collapse_button)
    moved = user.learn_page.sample_panel.width()
    user.window.close()
    again = launch()
    assert again.learn_page.debugger.isVisible()
    assert not again.learn_page.step_panel.isVisible()
    assert again.window.controller.options.sides == {0}
    assert abs(again.learn_page.sample_panel.width() - moved) < 5 < abs(default - moved)


def test_long_message_does_not_resize_window(user):
    user.click_command_button("debugger")
    user.window.resize(1280, 690)
    user.window.message_bar.show_message("A fault", details="line\n" * 30)
    user.qtbot.wait(50)
    assert user.window.height() == 690
