version: 1
name: sdoh-pedshac
description: Social determinants of health of a child and the child's caregivers, spelled as in PedSHAC.

rules:
  - Record what the note states, including what it denies. Advice and unanswered questions state nothing.
  - On a form, the trigger is the question or heading, never the answer.
  - One denial can cover a list. Each item of the list is its own event.
  - A trigger carries one event of a type. If two would fit, keep the one that holds now.
  - Where the note does not say who an event is about, it is about the patient.

events:
  Adoption: The patient was adopted. Foster care does not count.

  Education_access:
    definition: >-
      The patient's schooling. The trigger is the grade or year if there is one, else the school word.
      Day care, after-school care and other people's schooling do not count.
    arguments:
      status:
        required: true
        cue: false
        brat: {type: Education_Status}
        labels:
          "yes": Attends school, is taught at home, or is about to start.
          "no": {definition: Has dropped out or is not enrolled., marks: negated}

  Living_arrangement:
    definition: >-
      Where and with whom the patient lives. The trigger is the verb (lives, resides) if there is one, else
      the most telling words (foster care). A list of relatives, the words "at home" by themselves, and
      where other people live do not count.
    arguments:
      status:
        required: true
        cue: false
        brat: {type: Living_Status}
        labels:
          current: Holds now, or held just before this admission.
          past: {definition: No longer holds., marks: past}
          future: {definition: Is planned., marks: future}
      household:
        definition: Who shares the home. A parent outranks other relatives.
        brat: {type: Living_Type}
        labels:
          with_both_parents: Both parents, or just "family".
          with_single_parent: One parent, with or without a step-parent.
          with_other_relatives: Relatives, but no parent.
          with_foster: A foster family.
          with_strangers: Unrelated people, as in an orphanage.
      residence:
        definition: >-
          The kind of dwelling, only if the note names it. Living with someone, "stable housing" and a
          foster home do not give one.
        labels:
          home: A house or an apartment.
          institution: An orphanage, group home or other facility.
          homeless: The street, a car or a shelter.

  Employment:
    marks: other_person
    definition: >-
      A caregiver's work or lack of it, never the patient's. The trigger is the heading (Occupation) if there
      is one, else the word about work (works, retired, unemployed), else the profession.
    arguments:
      status:
        required: true
        cue: false
        brat: {type: Employment_Status}
        labels:
          employed: Has a job, or is on parental leave from one.
          unemployed: Has no job, stays at home, or only a former job is mentioned.
          retired: Has retired.
          on_disability: Is on disability benefit or on medical leave. Being disabled is not enough.
          student: Is in higher education or training.
          homemaker: Is called a homemaker in so many words.

  Food_insecurity:
    definition: The family's difficulty in affording food, or its use of food aid (food stamps, WIC).
    arguments:
      status:
        required: true
        cue: false
        brat: {type: Food_Status}
        labels: &presence
          current: Is present, or is in the history with no sign of having ended.
          past: {definition: Has ended., marks: past}
          none: {definition: Is denied., marks: negated}

  Prior_trauma:
    definition: Abuse, violence, a bereavement or the parents' separation. Each mention is its own event.
    arguments:
      status:
        required: true
        cue: false
        brat: {type: Prior_Status}
        labels:
          "yes": It happened, or is suspected.
          "no": {definition: It is denied., marks: negated}
      kind:
        required: true
        cue: false
        brat: {type: Prior_Type}
        labels:
          divorce_separation: The parents have parted, or one is absent.
          loss: A relative or friend has died.
          psychological: Emotional abuse, neglect, abandonment or bullying.
          physical: The patient was hit or otherwise physically abused.
          domestic_violence: Violence within the family, above all between caregivers.
          sexual: Sexual abuse.

  Mental_health:
    definition: >-
      A mental health problem of the patient or a caregiver, such as depression, anxiety, self-harm or
      thoughts of suicide. Each problem named is its own trigger. Everyday stress does not count.
    arguments:
      status:
        required: true
        cue: false
        brat: {type: Mental_Status}
        labels: *presence
      experiencer:
        required: true
        cue: false
        brat: {type: Mental_Experiencer}
        labels: &people
          patient: The patient.
          parent_caregiver: {definition: A parent or other caregiver., marks: other_person}

  Alcohol:
    definition: >-
      Drinking alcohol. The trigger is the general word (alcohol use, EtOH) if there is one, else the verb
      or the drink.
    arguments: &substance
      status:
        required: true
        cue: false
        brat: {type: Substance_Status}
        labels:
          none: {definition: "Does not use it, or never has.", marks: negated}
          current: Uses it now, however seldom.
          past: {definition: Used it and has stopped., marks: past}
      experiencer:
        required: true
        cue: false
        brat: {type: Substance_Experiencer}
        labels: *people
      amount: How much (2 packs, a glass).
      frequency: How often (per day, on weekends).
      substance:
        definition: Which product or kind (cigars, wine, heroin).
        brat: {type: Substance_Type}

  Drug:
    definition: >-
      Use of cannabis or street drugs, or misuse of medicines. The trigger is the general word (drug use,
      substance abuse) if there is one, else the drug. Medicines taken as prescribed do not count.
    arguments: *substance

  Tobacco:
    definition: >-
      Use of tobacco, vaping included. The trigger is the heading or general word (tobacco use, smoking) if
      there is one, else the verb or the product. Second-hand smoke is a caregiver's use.
    arguments: *substance

examples:
  - >-
    {Adopted|Adoption#1} at two, now in {4th grade|Education_access#2 status=yes}. {Lives|Living_arrangement#3
    status=current} {with mom|household=with_single_parent#3} in an {apartment|residence=home#3} since the
    {divorce|Prior_trauma#4 status=yes kind=divorce_separation}. Mom has {depression|Mental_health#5
    status=current experiencer=parent_caregiver} and {smokes|Tobacco#6 status=current
    experiencer=parent_caregiver} {a pack|amount#6} {a week|frequency#6}.
  - >-
    {Resides|Living_arrangement#1 status=current} {with both parents|household=with_both_parents#1} and a
    baby brother. Dad {works|Employment#2 status=employed} nights at a bakery; mom was
    {laid off|Employment#3 status=unemployed} in May. They get {WIC|Food_insecurity#4 status=current}.
  - "Family: mother Ana, father Luis, sister Bea. Goes to day care. Has a cat. Car seat faces the rear."
  - |-
    {Food insecurity|Food_insecurity status=none}: No
    {Smoke exposure|Tobacco status=none experiencer=parent_caregiver}: None
    Alcohol use: Not asked
  - >-
    Seen alone, she denies {alcohol|Alcohol#1 status=none experiencer=patient}, {vaping|Tobacco#2 status=none
    experiencer=patient} and {self-harm|Mental_health#3 status=none experiencer=patient}. Tried
    {marijuana|Drug#4 substance#4 status=past#4 experiencer=patient#4} last summer, not since. Was
    {bullied|Prior_trauma#5 status=yes kind=psychological} at camp.

mappings:
  sdoh:
    - from: [Adoption, Education_access, Prior_trauma]
      when: {experiencer: patient}
    - from: Food_insecurity
    - from: Living_arrangement
      when: {experiencer: patient}
      labels:
        household: {with_strangers: household=with_others, with_other_relatives: household=with_partner}
    - from: Employment
      when: {experiencer: caregiver}
    - from: Mental_health
      labels:
        experiencer: {parent_caregiver: experiencer=caregiver}
    - from: [Alcohol, Drug, Tobacco]
      labels:
        status: {none: status=never}
        experiencer: {parent_caregiver: experiencer=caregiver}

category: social-history
codes:
  Tobacco:  # Only smoking has a smoking status, and a mere denial has none.
    - when: {status: current}
      says: &smoking [smok*, smkr, exsmok*, cig, cigs, cigar*, pipe, pack*, pk*, ppd]
      unless: &not_smoking
              [smokeless, chew*, dip*, snuff, snus, vap*, e-cig*, ecig*, electronic, juul*, patch*, gum,
               pouch*, second*, passive*, expos*]
      code: &smoking_status loinc 72166-2 Tobacco smoking status
      value: snomed 77176002 Smoker
    - when: {status: past}
      says: *smoking
      unless: *not_smoking
      code: *smoking_status
      value: snomed 8517006 Former smoker
    - when: {status: current}
      says: [tobacco, tob, snuff, snus]
      unless: [vap*, e-cig*, ecig*, electronic, second*, passive*, expos*]
      code: icd10cm Z72.0 Tobacco use
  Living_arrangement:
    - when: {residence: homeless}
      code: [snomed 32911000 Homeless, icd10cm Z59.00]
      domain: homelessness
  Food_insecurity:  # Having food aid is not, by itself, the finding.
    - when: {status: current}
      unless: [snap, wic, ebt, stamps, pantry, bank]
      code: [snomed 733423003 Food insecurity, icd10cm Z59.41]
      domain: food-insecurity

variables:
  smoking: {like: sdoh}
  food_need: {like: sdoh}
  Tobacco: {like: sdoh, by: []}
  Alcohol: {like: sdoh}
  Drug: {like: sdoh}
  Food_insecurity: {like: sdoh, by: []}
  Mental_health: {like: sdoh}
  Prior_trauma: {like: sdoh}
  Living_arrangement:
    like: sdoh
    suggest:
      - {kind: homeless, code: icd10cm Z59.00 Homelessness}
      - {when: {household: with_foster}, code: icd10cm Z62.21 Child in welfare custody}
