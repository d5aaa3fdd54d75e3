"""Debian's Firefox, through Selenium: Playwright drives only a Firefox of its own."""

import shutil
from contextlib import contextmanager

import pytest
from environments import conda
from selenium import webdriver
from selenium.common.exceptions import NoSuchElementException, StaleElementReferenceException
from selenium.webdriver.support.wait import WebDriverWait


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or pytest.skip("needs Firefox: apt install firefox-esr")
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)  # the tests' servers have numbers, and nothing else is reached
    options.set_preference("network.proxy.type", 0)
    with webdriver.Firefox(options, webdriver.FirefoxService(str(conda("geckodriver") / "bin/geckodriver"))) as browser:
        yield browser


def text_of(browser, selector, wanted, seconds=30):
    """Wait until the first element of that selector has this text."""
    wait = WebDriverWait(browser, seconds, ignored_exceptions=(NoSuchElementException, StaleElementReferenceException))
    return wait.until(lambda _: wanted in browser.find_element("css selector", selector).text, f"{selector}: {wanted}")
