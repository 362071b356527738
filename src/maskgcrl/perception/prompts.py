"""What a detector is asked: the target's phrase, and the phrases that compete with it."""

from collections.abc import Iterable

from maskgcrl.core.errors import UserError
from maskgcrl.core.objects import bare_name

MOST_WORDS, MOST_LETTERS = 8, 60
BACKGROUND = ("table", "floor", "wall", "shadow", "robot gripper")


def normal_prompt(text: str) -> str:
    """ "  The RED apple. " is "red apple"."""
    words = bare_name(text).split()
    if not words:
        raise UserError(f"The prompt {text!r:.80} names nothing. Give an object, as in 'red cup'.")
    if len(words) > MOST_WORDS or len(prompt := " ".join(words)) > MOST_LETTERS:
        raise UserError(
            f"The prompt {text!r:.80} is too long. Name the object in at most {MOST_WORDS} words "
            f"and {MOST_LETTERS} characters."
        )
    return prompt


def with_article(phrase: str) -> str:
    return f"{'an' if phrase[0] in 'aeiou' else 'a'} {phrase}"


def rivals(others: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(normal_prompt, (*others, *BACKGROUND))))


def phrases(target: str, others: Iterable[str] = ()) -> tuple[str, ...]:
    """The target, then its rivals. "apple" is no rival of "red apple": both may mean one thing."""
    target = normal_prompt(target)
    words = set(target.split())
    apart = (r for r in rivals(others) if not (words <= set(r.split()) or words >= set(r.split())))
    return target, *apart
