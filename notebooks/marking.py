"""Shows the mark of an exercise. The checks that decide it are in the folder `checks`."""

from IPython.display import Markdown, display

REMINDER = "*After an edit, run the exercise's cell before this one.*"


def verdict(correct: object, otherwise: str) -> None:
    display(Markdown("✅ **Correct.**" if correct else f"✏️ **Not yet.** {otherwise.strip()}\n\n{REMINDER}"))
