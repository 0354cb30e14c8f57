"""Compiles the modules that loop over bytes, tokens or spans. The rest of the build is in setup.cfg."""

import sys

from setuptools import setup

COMPILED_MODULES = {
    "analysis": "curve_counter mistake_finder tag_changes tasks/item_collector",
    "annotations": "inline_markup key_paths mentions span_layouts spans",
    "compat": "java_loops perl_counter",
    "core": (
        "assumed_set conventions decoding documents entities label_cache matching schemes tags token_bounds "
        "token_rows vocabulary"
    ),
    "io": "rewriting",
    "pipeline": (
        "alignment answers counting mention_matching offset_evidence offset_verifier offsets order pairing responses "
        "tag_decoding text_alignment units"
    ),
    "readers": (
        "conll_2012_file pubtator_file record_documents record_fields responses row_scanner sentence_lists slash_file "
        "spacy_words span_table tag_documents webanno_file"
    ),
    "text": "batch_tokenization ngrams rouge_scoring",
}

extensions = []
if "bdist_wheel" in sys.argv:  # and not in an editable install, where a stale extension would shadow the source
    from mypyc.build import mypycify

    # The build environment lacks the extras, so .ci/run checks the types of the other modules.
    flags = ["--follow-imports=silent", "--ignore-missing-imports", "--no-warn-unused-configs"]
    paths = [f"conll_eval/{package}/{name}.py" for package, names in COMPILED_MODULES.items() for name in names.split()]
    extensions = mypycify([*flags, *paths], group_name="conll_eval._native", opt_level="2", debug_level="0")

setup(ext_modules=extensions)
