"""A member in Chromium, on a real stack. `--basetemp` keeps the screenshots."""

import functools
import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
DESKTOP = {"viewport": {"width": 1100, "height": 800}}

_axe = functools.cache(Axe)


class Tab:
    """Collects script errors and breaches of the CSP in `faults`."""

    def __init__(self, context, folder):
        self.page, self.faults, self._folder = context.new_page(), [], folder
        self.page.set_default_timeout(20_000)
        self.page.on("pageerror", lambda error: self.faults.append(error.message))
        self.page.on("console", self._note)
        self.page.on("response", lambda got: got.status == 500 and self.faults.append(got.url))

    def _note(self, said):
        is_refusal = re.match("Failed to load resource|Response Status|htmx:", said.text)
        if said.type == "error" and not is_refusal:
            self.faults.append(said.text)

    def sign_in(self, name, password):
        self.page.get_by_label("Username or e-mail").fill(name)
        self.page.get_by_label("Password", exact=True).fill(password)
        self.press("Sign in")

    def button(self, name, within=None):
        return (within or self.page.locator("main")).get_by_role("button", name=name).first

    def press(self, name, within=None):
        self.button(name, within).click()

    def follow(self, name, within=None):
        (within or self.page).get_by_role("link", name=name).first.click()

    def tweet(self, text):
        return self.page.locator("article:not(.quote)", has_text=text).first

    def choose(self, text, item):
        """From the menu of the tweet that has this text."""
        self.tweet(text).locator(".menu summary").click()
        self.tweet(text).locator(".menu form > *", has_text=re.compile(f"^{item}")).first.click()

    def sees(self, text):
        expect(self.page.locator("main")).to_contain_text(text, timeout=20_000)

    def check(self, picture):
        """Clean under axe, with no sideways scrolling and no broken picture."""
        self.page.wait_for_load_state()
        found = _axe().run(self.page)
        self.page.screenshot(path=self._folder / f"{picture}.png")
        assert found.violations_count == 0, found.generate_report()
        assert (
            self.page.evaluate("document.documentElement.scrollWidth")
            <= (self.page.viewport_size["width"])
        )
        assert self.page.evaluate("[...document.images].every(i => !i.complete || i.naturalWidth)")
