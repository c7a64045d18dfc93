"""The pipeline inside other tools. Each module needs the optional extra of its name."""
