# For conda and Binder. Create it from the root of a clone: the last line installs the course.
name: rlcourse
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12 # repo2docker does not understand >= here
  - anywidget=0.11
  - cloudpickle=3.1
  - ipykernel=7.4 # or Binder keeps the older one in its base image
  - ipywidgets=8.1
  - joblib=1.5
  - jupyterlab=4.6
  - matplotlib-base=3.11
  - numba=0.68
  - numpy=2.4
  - psutil=7
  - pytorch-cpu=2.13
  - scipy=1.17
  - threadpoolctl=3.6
  - pip
  - pip:
      - gymnasium==1.4.0 # conda-forge solves to 1.2, which has no Taxi-v4
      - pygame-ce==2.5.9
      - -e .
