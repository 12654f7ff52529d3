"""The review page: results beside their notes, in one HTML file that makes no request."""

from notespan.review.making import notebook_html, write_page

__all__ = ["notebook_html", "write_page"]
