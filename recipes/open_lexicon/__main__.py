"""Generate the open term table from pinned wheels. Needs pip."""

import lzma
import tempfile
from collections.abc import Iterable
from pathlib import Path

import click

from build_lexicon.builtin import TABLE
from recipes.open_lexicon import mesh, ontologies
from recipes.open_lexicon.inputs import SETTINGS, Wheels
from recipes.open_lexicon.merge import REWORDED, Concept, Merger
from termino.files import replacing
from termino.resources import DATA

READERS = {
    "MeSH": mesh.read_mesh,
    "Uberon": ontologies.read_uberon,
    "Mondo": ontologies.read_mondo,
    "HPO": ontologies.read_hpo,
    "ICD-10-CM": ontologies.read_icd,
}


def write_table(concepts: Iterable[Concept], path: Path) -> None:
    """One row a concept, with a column of strings for each source."""
    sources = [*READERS, REWORDED]
    header = ["id", "name", "trees", "codes", "parents", *(f"{name} {SETTINGS['versions'][name]}" for name in sources)]
    with replacing(path) as draft, lzma.open(draft, "wt", encoding="utf-8", newline="\n") as table:
        print(*header, sep="\t", file=table)
        for concept in concepts:
            strings = [[text for text, source in concept.terms.values() if source == name] for name in sources]
            lists = [concept.trees, concept.codes, concept.parents, *strings]
            print(concept.id, concept.name, *map("|".join, lists), sep="\t", file=table)


@click.command(help=__doc__)
@click.option("--wheels", type=click.Path(file_okay=False, path_type=Path), help="Keep the downloads in this folder.")
@click.option("--without", type=click.Choice(list(READERS)[1:]), multiple=True, help="Leave a source out.")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), default=DATA / TABLE)
def main(wheels: Path | None, without: tuple[str, ...], output: Path) -> None:
    merger = Merger()
    with tempfile.TemporaryDirectory() as temporary:
        inputs = Wheels(wheels or Path(temporary))
        for name, read in READERS.items():
            if name not in without:
                merger.add(name, list(read(inputs)))
    concepts = merger.finish()
    write_table(concepts, output)
    click.echo(f"{output}: {len(concepts):,} concepts, {sum(len(concept.terms) for concept in concepts):,} strings")


if __name__ == "__main__":
    main()
