# conda env create -f environment.yml && conda activate tlnet
# Then, without make:  tlnet run  |  pytest -n 2  |  jupyter lab notebooks/00_start_here.ipynb
name: tlnet
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - charset-normalizer>=3.4
  - filelock>=3.13
  - ipykernel>=6.17
  - ipywidgets>=7.7
  - jinja2>=3.1
  - joblib>=1.5
  - matplotlib-base>=3.10
  - networkx>=3.5
  - numba>=0.61
  - numpy>=2.0
  - pandas>=2.2
  - papermill>=2.6
  - pooch>=1.8
  - pyarrow>=18
  - python-calamine>=0.12
  - scikit-learn>=1.6
  - scipy>=1.15
  - seaborn>=0.13.2
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - jupyterlab>=4.2
  - distributed>=2025.1
  - hypothesis>=6.100
  - nbval>=0.11
  - openpyxl>=3.1
  - pytest>=8
  - pytest-xdist>=3.6
  - pip
  - pip:
      - --editable .
