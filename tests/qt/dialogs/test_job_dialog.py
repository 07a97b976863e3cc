from smviz.qt.dialogs.job_dialog import JobDialog
from smviz.qt.worker import Worker


def test_closed_dialog_starts_no_job(qtbot, application):
    worker = Worker(application)
    dialog = JobDialog(None, "Title", worker)
    dialog.add_rows()
    dialog.start_job("Working", lambda: 7, str)
    qtbot.waitUntil(lambda: dialog.status_label.text() == "7")
    dialog.reject()
    dialog.start_job("Working", lambda: 8, str)
    assert not worker.is_busy
    worker.close()
