"""Filter banks, CLAHE, Frangi's filter, the top-hat and the enhancement."""
