"""The course as a static site: build.py writes it, and live.py runs its front page."""
