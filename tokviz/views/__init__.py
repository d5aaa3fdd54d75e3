"""Everything that is drawn. Python writes the HTML once; notebooks, widgets and saved pages all show that."""
