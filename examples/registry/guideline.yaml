version: 1
name: registry
description: Abstract a pathology report of breast or bowel cancer for a cancer registry.
rules:
  - Use the findings and the diagnosis, and not what the clinician suspected.
  - Take T and N only where the report states them.
vocabularies:
  histologies: histologies.csv
fields:
  procedure_date:
    type: date
    definition: The day on which the specimen was taken, and not that of the report.
    rollup: earliest
  site:
    definition: Where the cancer began.
    labels: {breast: Either breast., colon: From the caecum to the sigmoid., rectum: Below the sigmoid.}
  histology:
    definition: The type of the invasive cancer, in the report's words.
    vocabulary: histologies
  size_mm:
    type: number
    unit: mm
    pick: greatest
    maximum: 300
    definition: The size of the largest invasive tumour, and not of the specimen.
    rollup: highest
  grade:
    definition: How far the tumour is differentiated.
    labels: {G1: "Well, or grade 1.", G2: "Moderately, or grade 2.", G3: "Poorly, or grade 3."}
    rollup: highest
  t_category:
    definition: The pathological T category, without its prefix and letter.
    labels:
      TX: It cannot be assessed.
      T1: Such as pT1 or pT1a.
      T2: Such as pT2.
      T3: Such as pT3.
      T4: Such as pT4 or pT4a.
    rollup: highest
  n_category:
    definition: The pathological N category, without its prefix and letter.
    labels:
      NX: It cannot be assessed.
      N0: Such as pN0.
      N1: Such as pN1 or pN1a.
      N2: Such as pN2 or pN2a.
      N3: Such as pN3 or pN3a.
    rollup: highest
  nodes:
    definition: The regional lymph nodes of all the specimens together.
    rollup: highest                 # both counts come from the report that examined most
    fields:
      examined: {type: integer, definition: How many were examined.}
      positive: {type: integer, definition: How many hold cancer.}
  margins:
    definition: Each margin that the report names.
    list: true
    key: margin
    rollup: all                     # a re-excision replaces only the margin that it names
    fields:
      margin: Its name, such as deep or distal.
      status:
        labels: {clear: No invasive cancer reaches it., involved: Invasive cancer reaches it.}
      distance_mm: {type: number, unit: mm, definition: From the tumour to this margin.}
