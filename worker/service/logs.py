"""Logs go to standard error: JSON for a collector, or plain lines for a person."""

import sys

import structlog


def configure(style: str) -> None:
    """`style` is json, text, or auto for text on a terminal."""
    terminal = sys.stderr.isatty()
    text = style == "text" or (style == "auto" and terminal)
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("iso", utc=True),
            structlog.processors.format_exc_info,  # the richer renderers show local variables
            structlog.dev.ConsoleRenderer(
                colors=terminal, repr_native_str=True, exception_formatter=structlog.dev.plain_traceback
            )
            if text
            else structlog.processors.JSONRenderer(),
        ],
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
    )
