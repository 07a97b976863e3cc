import importlib
import os
import subprocess
import sys

import pytest

import start


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """Record the commands that start.py runs. pip fails while the file `offline` exists."""
    recorded_calls = []
    python = tmp_path / ".venv/python"

    def run_setup_command(*command):
        recorded_calls.append(
            "venv" if "venv" in command else f"pip{command[-1].removeprefix(str(tmp_path))}"
        )
        python.parent.mkdir(exist_ok=True)
        python.touch()
        return "venv" in command or not (tmp_path / "offline").exists()

    (tmp_path / "pyproject.toml").touch()
    monkeypatch.chdir(tmp_path)
    for name, value in {
        "ROOT": tmp_path,
        "VENV": python.parent,
        "PYTHON": python,
        "STAMP_FILE": python.parent / "stamp",
        "run_setup_command": run_setup_command,
        "compile_kernels": lambda: recorded_calls.append("compile"),
        "has_pip": python.exists,
        "exec_venv_python": lambda *arguments: recorded_calls.append(
            " ".join(arguments[arguments.index("-m") + 1 :])
        ),
    }.items():
        monkeypatch.setattr(start, name, value)
    return recorded_calls


def test_installs_once_per_extras(calls):
    for arguments in [], ["learn", "x"], ["test", "-q"], ["test"], []:
        start.main(arguments)
    assert calls == [
        *["venv", "pip", "compile", "smviz", "smviz learn x"],
        *["pip[dev]", "compile", "pytest -q", "pytest", "smviz"],
    ]


def test_reinstalls_after_pyproject_change_or_failure(calls, tmp_path):
    start.main([])
    (tmp_path / "pyproject.toml").write_text("changed")
    (tmp_path / "offline").touch()
    with pytest.raises(SystemExit, match="install failed"):
        start.main([])
    (tmp_path / "pyproject.toml").write_text("")
    (tmp_path / "offline").unlink()
    start.main([])
    assert calls == ["venv", "pip", "compile", "smviz", "pip", "pip", "compile", "smviz"]


def test_compile_kernels_waits_for_each_module(tmp_path, monkeypatch):
    for name in "first", "second":
        source = "def load_compiled_kernel(): open(__file__ + '.compiled', 'w').close()"
        (tmp_path / f"{name}.py").write_text(source)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(start, "PYTHON", sys.executable)
    monkeypatch.setattr(start, "KERNEL_MODULES", ("first", "missing", "second"))
    start.compile_kernels()
    assert len(list(tmp_path.glob("*.compiled"))) == 2


@pytest.mark.parametrize("module", start.KERNEL_MODULES)
def test_kernel_module_has_loader(module):
    assert callable(importlib.import_module(module).load_compiled_kernel)


def test_rejects_old_python(calls, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=r"3\.11 or newer.* 3\.9"):
        patch.setattr(sys, "version_info", (3, 9, 1))
        start.main([])
    assert not calls


def test_install_prefers_wheels(calls, monkeypatch):
    commands = []
    run_command = start.run_setup_command
    monkeypatch.setattr(
        start,
        "run_setup_command",
        lambda *command: commands.append(command) or run_command(*command),
    )
    start.main([])
    assert {"install", "--prefer-binary"} <= set(commands[-1])


def run_launcher(child_code, launcher_setup=""):
    """Return the exit status of a launcher process whose foreground child runs `child_code`."""
    launcher_code = (
        f"import sys, start\n{launcher_setup}\n"
        f"sys.exit(start.run_foreground_child([sys.executable, '-c', {child_code!r}]))"
    )
    return subprocess.run([sys.executable, "-c", launcher_code], cwd=start.ROOT).returncode


def test_foreground_child_finishes_cleanup_after_sigint(tmp_path):
    marker = str(tmp_path / "child_started")
    interrupt_launcher = f"""
import os, signal, threading, time

def send_sigint():
    while not os.path.exists({marker!r}):
        time.sleep(0.01)
    if os.name == "nt":
        signal.raise_signal(signal.SIGINT)
    else:
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

threading.Thread(target=send_sigint, daemon=True).start()
"""
    # subprocess.call would kill the child 0.25 s after the signal.
    child_code = f"import sys, time; open({marker!r}, 'w').close(); time.sleep(0.6); sys.exit(7)"
    assert run_launcher(child_code, interrupt_launcher) == 7


@pytest.mark.skipif(os.name != "nt", reason="only Windows has 32-bit exit statuses")
def test_foreground_child_passes_on_ntstatus():
    status_control_c_exit = 0xC000013A
    child_code = f"import os; os._exit({status_control_c_exit - 2**32})"
    assert run_launcher(child_code) == status_control_c_exit
