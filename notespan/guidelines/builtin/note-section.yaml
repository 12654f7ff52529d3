# MEDIQA-Chat 2023, task A: the one section of a note that a short conversation belongs in.
version: 1
name: note-section
title: Note section
description: You are a medical scribe, writing the one section of the note that the conversation covers.
input: dialogue
shots: 7
fields:
  section_header:
    definition: The section.
    topic: true
    labels:
      # Mathur et al. (2023) found their classifier better than the LLM on these three.
      GENHX: {definition: the story of the present illness, classifier: true}
      CC: {definition: "the chief complaint, in a few words", classifier: true}
      ROS: {definition: a checklist of symptoms, classifier: true}
      FAM/SOCHX: illness in the family, or home, work and habits
      PASTMEDICALHX: past illnesses
      PASTSURGICAL: past operations
      ALLERGY: allergies
      MEDICATIONS: current medicines
      IMMUNIZATIONS: vaccinations
      GYNHX: periods, pregnancies and gynaecology
      OTHER_HISTORY: any other history
      EXAM: findings on examination
      LABS: laboratory results
      IMAGING: results of X-rays and scans
      PROCEDURES: procedures done
      ASSESSMENT: the clinician's judgement of the case
      DIAGNOSIS: the diagnoses, by name
      PLAN: what will be done
      EDCOURSE: what happened in the emergency department
      DISPOSITION: where the patient goes, and in what state
  section_text:
    type: narrative
    definition: The section as a clinician would write it, briefly and in the third person.
examples:
  - text: |
      Doctor: Have you ever had an operation?
      Patient: They took my gallbladder out in twenty nineteen.
      Doctor: Any trouble with the anesthetic?
      Patient: No.
    record:
      section_header: {value: PASTSURGICAL, quotes: "had an operation"}
      section_text:
        - {value: Cholecystectomy in 2019., quotes: took my gallbladder out in twenty nineteen}
        - {value: No trouble with anesthesia., quotes: ["Any trouble with the anesthetic?", No.]}
