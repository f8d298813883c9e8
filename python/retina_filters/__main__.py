from retina_filters.cli.app import app

app(prog_name="retina-filters")
