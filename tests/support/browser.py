"""Queries on a Playwright page that shows the documentation site."""

from typing import Any

IS_FOCUS_VISIBLE = """() => {
  const element = document.activeElement;
  const inner = element.getBoundingClientRect();
  const frame = element.parentElement.closest(".frame");
  return [document.body, element.closest("main"), frame].filter(Boolean).every((container) => {
    const outer = container.getBoundingClientRect();
    return inner.left >= outer.left - 1 && inner.right <= outer.right + 1
      && inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1;
  });
}"""


def read_table_rows(page: Any, section: str) -> list[str]:
    found = page.locator(f'[data-section="{section}"] tbody tr')
    return [" ".join(text.split()) for text in found.all_inner_texts()]


def is_focus_visible(page: Any) -> bool:
    """Whether the focused element is wholly inside the window, and inside its graph if any."""
    return bool(page.evaluate(IS_FOCUS_VISIBLE))


def set_window_width(page: Any, width: int) -> None:
    """Resize the window, and wait until the page has handled the resize."""
    page.set_viewport_size({"width": width, "height": 850})
    page.evaluate(
        "new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))"
    )
