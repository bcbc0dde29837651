"""A report's findings, in short."""


def codes_of(report):
    """The codes of the findings that are more than notes, sorted, each once."""
    findings = [finding for check in report["checks"] for finding in check["findings"]]
    return sorted({finding["code"] for finding in findings if finding["severity"] != "note"})
