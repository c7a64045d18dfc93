"""How the page and the questions cope with 1,000 notes. It needs the browser-test extra, and Chromium on the PATH.

python benchmarks/results.py DATA
"""

import gzip
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from playwright.sync_api import sync_playwright

NOTES = 1000
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def timed(action, *arguments):
    started = time.perf_counter()
    action(*arguments)
    return f"{time.perf_counter() - started:.2f} s"


def termino(*arguments):
    subprocess.run([sys.executable, "-m", "termino", *arguments], check=True, capture_output=True)


def browse(path):
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=[*QUIET, "--disable-sync"])
        page = browser.new_page(viewport={"width": 1400, "height": 900})

        def until_drawn(action, *arguments):
            action(*arguments)
            page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

        print("open", timed(until_drawn, page.goto, path.as_uri()))
        print("mentions", page.evaluate("() => document.querySelectorAll('mark[data-type]').length"))
        choose = "(value) => Object.assign(flag, { value }).dispatchEvent(new Event('input', { bubbles: true }))"
        print("filter", timed(until_drawn, page.evaluate, choose, "negated"))


def main(data):
    with tempfile.TemporaryDirectory() as scratch:
        notes, page, database = (Path(scratch, name) for name in ("notes.jsonl", "report.html", "results.db"))
        with gzip.open(data / "corpora/mtsamples/notes.jsonl.gz") as source:
            notes.write_bytes(b"".join(islice(source, NOTES)))
        termino("annotate", notes, "--mode", "rules", "-o", database)
        print("write", timed(termino, "annotate", notes, "--mode", "rules", "-o", page))
        print(f"size {page.stat().st_size / 1e6:.1f} MB")
        browse(page)
        print("ask", timed(termino, "ask", "notes", database, "neoplasms"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
