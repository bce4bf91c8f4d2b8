"""The installed completions, in the shells that they are for."""

import pytest

CASES = [
    ("sq", ["squad"]),
    ("classify --text_p", ["--text_pair"]),
    ("encode --mod", ["--model"]),
    ("squad --format=tf", ["tfrecord"]),
    ("encode --format=t", ["tokens"]),
]


@pytest.mark.parametrize(("typed", "offered"), CASES)
def test_bash(installed, typed, offered):
    script = f"""
        . usr/local/share/bash-completion/completions/wordpiece.bash
        COMP_WORDS=(wordpiece {typed.replace("=", " = ")})
        COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _wordpiece
        echo "${{COMPREPLY[@]}}"
    """
    assert installed("bash", script).split() == offered


@pytest.mark.parametrize(("typed", "offered"), CASES)
def test_fish(installed, typed, offered):
    script = f"""
        source usr/local/share/fish/vendor_completions.d/wordpiece.fish
        complete -C 'wordpiece {typed}'
    """
    first = installed("fish --no-config", script).splitlines()[0]
    assert [first.split("\t")[0].split("=")[-1]] == offered


@pytest.mark.parametrize(("typed", "offered"), CASES)
def test_zsh(installed, typed, offered):
    # Only a shell on a terminal completes. The command that it then runs is an echo.
    script = f"""
        zmodload zsh/zpty
        zpty shell zsh -f -i
        zpty -w shell 'fpath=($PWD/usr/local/share/zsh/site-functions $fpath)'
        zpty -w shell 'autoload compinit; compinit -u -D; wordpiece() {{ echo ran:$@:$?; }}'
        zpty -w shell $'wordpiece {typed}\\t'
        zpty -r shell output '*ran:*:0*'
        echo ${{output##*ran:}}
    """
    assert offered[0] in installed("timeout 60 zsh -f", script)
