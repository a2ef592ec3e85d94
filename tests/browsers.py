"""Chromium and Firefox behind one small interface. Both are offline, and open only files."""

import socket
import subprocess

from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette
from playwright.sync_api import sync_playwright

COARSE_POINTER = 1
"""Firefox then styles a page for a finger, as Chromium does with `has_touch`."""
HOLDER = """<iframe width=%d height=%d src="%s" style="position: fixed; inset: 0; border: 0"></iframe>
<script>onmessage = ({ data }) => Object.assign(document.querySelector("iframe"), data)</script>"""
RESIZE = """const size = { width: %d, height: %d };
parent.postMessage(size, "*");
return new Promise(function wait(done) {
  if (innerWidth === size.width && innerHeight === size.height) done();
  else setTimeout(wait, 2, done);
})"""


class Chromium:
    def __init__(self, page):
        self.page = page

    def load(self, file, size):
        self.resize(size)
        self.page.goto(file.as_uri())
        self.frame = self.page

    def resize(self, size):
        self.page.set_viewport_size({"width": size[0], "height": size[1]})

    def enter_frame(self):
        self.frame = self.page.query_selector("iframe").content_frame()
        self.frame.wait_for_selector("section")

    def run(self, script):
        return self.frame.evaluate(f"() => {{ {script} }}")

    def touch(self, x, y):
        self.page.touchscreen.tap(x, y)

    def press(self, key):
        self.page.keyboard.press(key)


class Firefox:
    """Its window cannot be as narrow as a phone, so the page is in a frame of the screen's size."""

    def __init__(self, client, folder):
        self.client, self.holder = client, folder / "frame.html"

    def load(self, file, size):
        self.holder.write_text(HOLDER % (*size, file.as_uri()), "utf-8")
        self.client.navigate(self.holder.as_uri())
        self.enter_frame()

    def resize(self, size):
        self.run(RESIZE % size)

    def enter_frame(self):
        self.client.switch_to_frame(0)

    def run(self, script):
        return self.client.execute_script(script, sandbox=None)

    def touch(self, x, y):
        finger = self.client.actions.sequence("pointer", "finger", {"pointerType": "touch"})
        finger.pointer_move(int(x), int(y)).pointer_down().pointer_up().perform()

    def press(self, key):
        code = {"Escape": Keys.ESCAPE, "ArrowLeft": Keys.ARROW_LEFT}[key]
        self.client.actions.sequence("key", "keyboard").key_down(code).key_up(code).perform()


def chromium(program, profile):
    with sync_playwright() as playwright:
        yield Chromium(
            playwright.chromium.launch(executable_path=program).new_page(
                offline=True, has_touch=True, color_scheme="null"
            )
        )


def firefox(program, profile):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (profile / "user.js").write_text(
        f'user_pref("marionette.port", {port}); user_pref("network.manage-offline-status", false);'
        f'user_pref("ui.primaryPointerCapabilities", {COARSE_POINTER});'
    )
    command = [program, "--headless", "--offline", "--marionette", "--profile", profile, "--window-size", "1500,1000"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            (client := Marionette("127.0.0.1", port=port)).start_session(timeout=120)
            client.set_window_rect(width=1500, height=1000)
            yield Firefox(client, profile)
            client.delete_session()
        finally:
            process.terminate()


class Page:
    def __init__(self, browser, size):
        self.browser, self.size = browser, size

    def each(self, selector, value):
        return self.browser.run(f'return [...document.querySelectorAll("{selector}")].map((each) => {value})')

    def texts(self, selector):
        return self.each(selector, "each.textContent")

    def boxes(self, selector):
        return [box for box in self.each(selector, "each.getBoundingClientRect().toJSON()") if box["width"]]

    def click(self, selector, times=1):
        for _ in range(times):
            self.each(selector, "each.click()")

    def settle(self):
        """Wait until the pictures are drawn again for their new sizes."""
        self.browser.run(
            "return (async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame) })()"
        )

    def go_to(self, step):
        self.each("#slider", f"(each.value = {step}, each.dispatchEvent(new Event('input')))")

    def tap(self, selector):
        self.each(selector, "each.scrollIntoView({block: 'center'})")
        (box,) = self.boxes(selector)
        self.browser.touch(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
