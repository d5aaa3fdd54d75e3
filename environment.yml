name: tokviz
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - anywidget>=0.9.9
  - fonttools>=4.50
  - huggingface_hub>=0.25
  - ipython>=7.34
  - ipywidgets>=7.7.1
  - jinja2>=3.1.6
  - jupyterlab>=4.4
  - markupsafe>=2
  - matplotlib-base>=3.9
  - pandas>=2.2
  - protobuf>=3.20.3
  - regex>=2024.11.6
  - sentencepiece>=0.2.0
  - tiktoken>=0.12
  - tqdm>=4.66
  - traitlets>=5.7.1
  - pip
  - pip:
      - --editable .
