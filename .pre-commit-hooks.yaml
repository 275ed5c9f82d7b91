- id: mfproofs
  name: mfproofs
  description: Fail if a step of the paper is refuted. Give its main file in `args`.
  entry: mfproofs check
  language: python
  files: '\.(tex|sty|cls|md|Rmd|qmd|ipynb)$'
  pass_filenames: false
  args: [main.tex]
