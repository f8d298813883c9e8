"""The second paper: matched filters, clustering and the SVM."""
