"""What a class needs: traces, translations, marking and the lessons."""
