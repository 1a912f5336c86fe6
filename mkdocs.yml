# Build with `make docs`. It runs `python -m docs.generators`, then `python -m mkdocs build --strict`.
site_name: nstep
site_description: The executable specification of n-step bootstrapping in reinforcement learning
copyright: After chapter 7 of Sutton and Barto, <i>Reinforcement Learning&#58; An Introduction</i>.

exclude_docs: |
  /generators/
  __pycache__/

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # No request leaves the site.
  logo: assets/logo.svg
  favicon: assets/logo.svg
  features:
    - content.code.copy
    - navigation.footer
    - navigation.tabs
    - navigation.sections
    - search.highlight
    - toc.integrate
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle: { icon: material/weather-night, name: Switch to dark }
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle: { icon: material/weather-sunny, name: Switch to light }

extra_css:
  - assets/site.css
  - assets/algorithms.css
extra_javascript:
  - assets/stepthrough.js

plugins:
  - search:
      # The point of 7.16 separates nothing. A page's `tags` outrank all other text, so they
      # hold only words that are in no fault's id.
      separator: '[\s\-,:;!?=\[\]()"`/]+|\.(?!\d)'
  - mkdocstrings:
      handlers:
        python:
          paths: [reference]
          options:
            docstring_section_style: list
            heading_level: 3
            line_length: 100
            members_order: source
            separate_signature: true
            show_root_heading: true
            show_source: false

markdown_extensions:
  - admonition
  - attr_list
  - md_in_html
  - tables
  - toc: { permalink: true, toc_depth: 2 }
  - pymdownx.arithmatex: { generic: true }
  - pymdownx.blocks.details
  - pymdownx.blocks.tab: { alternate_style: true }
  - pymdownx.details
  - pymdownx.highlight
  - pymdownx.snippets: { check_paths: true }
  - pymdownx.superfences
  - pymdownx.tabbed: { alternate_style: true }
  - docs.generators.extension

nav:
  - Start: index.md
  - Learn:
      - The family: family.md
      - Conventions: conventions.md
      - State values:
          - algorithms/td.md
          - algorithms/off-policy-td.md
          - algorithms/per-decision-td.md
          - algorithms/control-variate-td.md
      - Action values:
          - algorithms/sarsa.md
          - algorithms/expected-sarsa.md
          - algorithms/off-policy-sarsa.md
          - algorithms/off-policy-expected-sarsa.md
          - algorithms/control-variate-sarsa.md
          - algorithms/tree-backup.md
          - algorithms/q-sigma.md
          - algorithms/q-sigma-mixed.md
      - Deep RL:
          - GAE, Retrace and V-trace: deep-rl.md
  - Playground: playground.md
  - Guides:
      - guides/check-function.md
      - guides/check-process.md
      - guides/audit-run.md
      - guides/audit-log.md
      - guides/replay-buffer.md
      - guides/pytest.md
      - guides/fuzz.md
      - guides/formula.md
      - guides/train.md
  - Pitfalls: pitfalls.md
  - Proofs: proofs.md
  - Experiments:
      - Overview: experiments/index.md
      - experiments/random-walk.md
      - experiments/cliff.md
      - experiments/off-policy.md
      - experiments/q-sigma.md
      - experiments/error-reduction.md
  - Libraries: libraries.md
  - Reference:
      - reference/cases.md
      - reference/batch.md
      - reference/binding.md
      - reference/protocol.md
      - reference/commands.md
      - reference/api.md
      - reference/specification.md
      - reference/limits.md
      - reference/strength.md
      - reference/speed.md
      - architecture.md
