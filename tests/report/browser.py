"""Driving the report's page in the system's Chromium."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage"
).split()


@contextmanager
def chromium():
    program, driver_program = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver_program):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    for flag in [*FLAGS, "--no-sandbox"] if os.geteuid() == 0 else FLAGS:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver_program)) as driver:
        yield Browser(driver)


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def open(self, path, address="", language="en-US", width=1280, height=800, dark=False):
        """As a reader in another time zone, who must still see Beijing time."""
        command = self.driver.execute_cdp_cmd
        command("Emulation.setUserAgentOverride", {"userAgent": "Chromium", "acceptLanguage": language})
        command("Emulation.setTimezoneOverride", {"timezoneId": "America/New_York"})
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        command("Emulation.setDeviceMetricsOverride", size)
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        command("Emulation.setEmulatedMedia", {"features": [scheme]})
        self.driver.get("about:blank")
        self.driver.get(Path(path).resolve().as_uri() + address)
        self.until("document.querySelector('main').ariaBusy === 'false'")

    def value(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def until(self, expression):
        WebDriverWait(self.driver, 60, 0.02).until(lambda _: self.value(expression), expression)

    def one(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def each(self, selector, expression="node.innerText"):
        return self.value(f"Array.from(document.querySelectorAll({selector!r}), node => {expression})")

    def press(self, *keys):
        self.driver.switch_to.active_element.send_keys(*keys)

    def search(self, query):
        self.one("#search").send_keys(webdriver.Keys.CONTROL, "a", webdriver.Keys.NULL, query, webdriver.Keys.ENTER)

    def choose(self, selector, value):
        Select(self.one(selector)).select_by_value(value)

    def events(self):
        return self.each(".event", "node.dataset.event")

    def errors(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]
