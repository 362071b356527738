"""Users' text in CSV files."""


def spreadsheet_text(text: str) -> str:
    """The apostrophe keeps a spreadsheet from taking the text for a formula."""
    return "'" * text.startswith(("=", "+", "-", "@", "\t", "\r")) + text
