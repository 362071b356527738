import pytest

from maskgcrl.core.errors import UserError
from maskgcrl.perception.prompts import BACKGROUND, normal_prompt, phrases


@pytest.mark.parametrize(
    "typed", ["red apple", "  The RED\tapple. ", "a red_apple!", "ｒｅｄ apple", '"A red apple"']
)
def test_spellings_of_one_prompt(typed):
    assert normal_prompt(typed) == "red apple"


def test_other_alphabets_and_hyphens_are_kept():
    assert normal_prompt("Cafe\u0301 T-shirt") == "café t-shirt"
    assert normal_prompt("红苹果。") == "红苹果"


@pytest.mark.parametrize("typed", ["", "  ", "the.", "?!", "-", "x" * 61, "red " * 9])
def test_an_empty_or_overlong_prompt_is_refused(typed):
    with pytest.raises(UserError, match="The prompt"):
        normal_prompt(typed)


def test_a_name_of_the_target_itself_does_not_compete():
    others = ["Apple", "the red apple", "green apple", "cup", "A cup"]
    assert phrases("red apple", others) == ("red apple", "green apple", "cup", *BACKGROUND)
    assert phrases("table").count("table") == 1
