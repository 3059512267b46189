# `mkdocs serve` shows the manual as a site. Its reference pages come from mkdocs_hooks.py.
site_name: nexttan
site_description: The tangent-space toolkit for Python
use_directory_urls: false # so that the site also opens from a folder
hooks: [mkdocs_hooks.py]
watch: [nexttan]
extra_css: [site.css]

nav:
  - Start:
      - Home: index.md
      - Tutorial: tutorial.md
      - seams.md
      - glossary.md
  - Commands:
      - Overview: commands.md
      - Check: checks.md
      - Fix: fixing.md
      - Reports: reports.md
      - Preview: preview.md
      - Rebase: rebasing.md
      - Bake: baking.md
      - engines.md
  - Python:
      - tangents.md
      - normal-maps.md
      - frames.md
      - encodings.md
      - frame-encodings.md
      - transforms.md
      - textures.md
      - mapping.md
      - sphere-patches.md
      - testing.md
      - hosts.md
      - c-library.md
  - Formats:
      - files.md
      - gltf.md
      - fbx.md
      - usd.md
      - texture-files.md
  - Reference:
      - Command line: reference/commands.md
      - reference/nexttan.md
      - reference/nexttan.assets.md
      - reference/nexttan.analysis.md
      - reference/nexttan.codec.md
      - reference/nexttan.mapping.md
      - reference/nexttan.patch.md
      - reference/nexttan.preview.md
      - reference/nexttan.testing.md
      - reference/nexttan.texture.md
  - Project:
      - performance.md
      - limits.md
      - platforms.md
      - mikktspace.md
      - architecture.md

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # the site fetches nothing
  features: [content.code.copy, navigation.footer, navigation.tabs, search.highlight]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default, primary: indigo }
    - { media: "(prefers-color-scheme: dark)", scheme: slate, primary: indigo }

markdown_extensions:
  - def_list
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 3 }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_section_style: list
            docstring_options: { warnings: false } # tests/test_docstrings.py is stricter
            extensions: [griffe_sphinx] # reads the `#:` comments on fields
            filters: ["!^_", "^__(getitem|matmul)__$"]
            members_order: source
            separate_signature: true
            line_length: 80
            show_bases: false
            show_if_no_docstring: true
            show_labels: false
            show_overloads: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false
