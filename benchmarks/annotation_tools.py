"""CPU time of writing and reading each annotation tool's files, by the command and in Python.

python benchmarks/annotation_tools.py [NOTES ...]
"""

import os
import subprocess
import sys
import tempfile
import time
import warnings
import zipfile
from itertools import cycle, islice
from pathlib import Path

import notespan

FILLER = 'The patient was seen today, and said "better".\nVital signs were reviewed. ' * 25
FORMATS = ["jsonl", "label-studio", "doccano", "prodigy", "docbin", "inception"]


def write_inception(results, path):
    """As a project has them: a zip for each note, with its tokens and DKPro's whole type system."""
    import cassis

    types = cassis.load_dkpro_core_typesystem()
    entity = types.get_type("de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity")
    token = types.get_type("de.tudarmstadt.ukp.dkpro.core.api.segmentation.type.Token")
    described = types.to_xml()
    with zipfile.ZipFile(path, "w") as project:
        for result in results:
            cas = cassis.Cas(types, sofa_string=result.text)
            cas.add_all(token(begin=at, end=at + 4) for at in range(0, len(result.text) - 4, 5))
            cas.add_all(
                entity(begin=it.trigger.start, end=it.trigger.end, value=it.type) for it in result.events
            )
            with (
                project.open(f"curation/{result.id}.txt/CURATION_USER.zip", "w") as file,
                zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as inner,
            ):
                inner.writestr("CURATION_USER.xmi", cas.to_xmi())
                inner.writestr("TypeSystem.xml", described)


def seconds(work, *arguments, **options):
    start = time.process_time() + sum(os.times()[2:4])
    work(*arguments, **options)
    return time.process_time() + sum(os.times()[2:4]) - start


def convert(source, output, format):
    command = [sys.executable, "-m", "notespan", "convert", source, "-o", output, "--format", format]
    subprocess.run([*command, "--overwrite"], check=True, capture_output=True)


def measure(count, folder):
    examples = [it for it in notespan.load_guideline("sdoh").worked_examples if it.events]
    results = [
        it.model_copy(update={"id": str(number), "text": f"{it.text}\n{number} {FILLER}"})
        for number, it in enumerate(islice(cycle(examples), count))
    ]
    notespan.write_results(results, source := folder / "results.jsonl")
    for format in FORMATS:
        path, written = folder / format, ""
        if format == "inception":
            write_inception(results, path)
        else:
            in_python = seconds(notespan.write_results, results, path, format)
            written = f"write {seconds(convert, source, path, format):5.2f} {in_python:6.3f}"
        in_python = seconds(list, notespan.read_gold(path))
        read = f"read {seconds(convert, path, folder / 'back', 'jsonl'):5.2f} {in_python:6.3f}"
        print(f"{format:13} {count:6} notes  {read}  {written}", flush=True)


if __name__ == "__main__":
    import cassis  # noqa: F401
    import spacy.lang.en  # noqa: F401  # Python's figures leave out the imports, and the command's have them.

    warnings.simplefilter("ignore")
    print("CPU seconds by the command, and then in Python")
    for count in sys.argv[1:] or ["10", "300"]:
        with tempfile.TemporaryDirectory() as folder:
            measure(int(count), Path(folder))
