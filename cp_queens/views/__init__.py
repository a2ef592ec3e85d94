"""How results look: terminal text, SVG, HTML and plots."""
