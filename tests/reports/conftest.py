"""Chromium, for the tests of every HTML page."""

import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def browser_page(browser):
    """A new page. Any console message, script error, dialog or network request fails the test."""
    events = []
    with browser.new_context() as context:
        page = context.new_page()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda payload: events.append(payload))
        page.on("request", lambda request: request.url.startswith("file:") or events.append(request))
        yield page
    assert events == []


@pytest.fixture
def scriptless_page(browser):
    with browser.new_context(java_script_enabled=False) as context:
        yield context.new_page()
