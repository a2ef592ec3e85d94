"""What every back end reads. A model is lowered to a core language, and then simplified."""
