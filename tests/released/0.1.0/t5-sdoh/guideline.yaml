name: sdoh
description: Social determinants of health in the clinical notes of patients of any
  age.
rules:
- Record what the note states, including what it denies. Advice, an unanswered question,
  an empty box, "unknown" and "not on file" state nothing.
- On a form, the trigger is the question, and the answer is the cue. A section's title
  is no trigger.
- One denial can cover a list. Each item of the list is its own event, and all share
  the cue.
- A trigger carries one event of a type. Within a sentence, make a second event of
  the same type only for another person, another status or a separate problem, and
  give it other words as its trigger.
- Where no other words show a status, as in "Smoker" or "Lives with", the trigger
  is also the cue.
- A relative's illness or cause of death, given as family medical history, is not
  an event.
events:
  Tobacco:
    definition: Use of tobacco or nicotine in any form, vaping included. The trigger
      is the general word (tobacco use, smoking, smoker) if there is one, else the
      verb (smokes, chews), else the product (cigars). Second-hand smoke is another
      person's use.
    arguments:
      status:
        labels:
          current:
            definition: Uses it now, however seldom, or is still trying to stop.
          past:
            definition: Used it and has stopped.
            marks:
            - past
          none:
            definition: Denies use, without saying never.
            marks:
            - negated
          never:
            definition: Is said never to have used it.
            marks:
            - never
        required: true
      experiencer:
        definition: Who the event is about.
        labels:
          patient:
            definition: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient
              up.
            marks:
            - other_person
          other:
            definition: Anyone else, such as a partner, sibling or child.
            marks:
            - other_person
        default: patient
      amount:
        definition: How much (2 packs, a glass, heavy, 30 pack-years).
      frequency:
        definition: How often (per day, on weekends, rarely, socially).
      duration:
        definition: For how long (for 20 years, since age 16).
      history:
        definition: When it ended or last happened (in 2015, 3 years ago).
      method:
        definition: How it is taken, other than by plain smoking or drinking (IV,
          snorts, chews, vapes).
      substance:
        definition: Which product or kind (cigars, wine, heroin, illicit).
  Alcohol:
    definition: Drinking alcohol. The trigger is the general word (alcohol use, EtOH)
      if there is one, else the verb or the person (drinks, drinker), else the drink
      (beer). Coffee and soft drinks do not count.
    arguments:
      status:
        labels:
          current:
            definition: Uses it now, however seldom, or is still trying to stop.
          past:
            definition: Used it and has stopped.
            marks:
            - past
          none:
            definition: Denies use, without saying never.
            marks:
            - negated
          never:
            definition: Is said never to have used it.
            marks:
            - never
        required: true
      experiencer:
        definition: Who the event is about.
        labels:
          patient:
            definition: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient
              up.
            marks:
            - other_person
          other:
            definition: Anyone else, such as a partner, sibling or child.
            marks:
            - other_person
        default: patient
      amount:
        definition: How much (2 packs, a glass, heavy, 30 pack-years).
      frequency:
        definition: How often (per day, on weekends, rarely, socially).
      duration:
        definition: For how long (for 20 years, since age 16).
      history:
        definition: When it ended or last happened (in 2015, 3 years ago).
      method:
        definition: How it is taken, other than by plain smoking or drinking (IV,
          snorts, chews, vapes).
      substance:
        definition: Which product or kind (cigars, wine, heroin, illicit).
  Drug:
    definition: Use of cannabis or street drugs, or misuse of medicines. The trigger
      is the general word (drug use, substance abuse, IVDU, illicits) if there is
      one, else the first drug named. Medicines taken as prescribed, drug allergies
      and caffeine do not count.
    arguments:
      status:
        labels:
          current:
            definition: Uses it now, however seldom, or is still trying to stop.
          past:
            definition: Used it and has stopped.
            marks:
            - past
          none:
            definition: Denies use, without saying never.
            marks:
            - negated
          never:
            definition: Is said never to have used it.
            marks:
            - never
        required: true
      experiencer:
        definition: Who the event is about.
        labels:
          patient:
            definition: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient
              up.
            marks:
            - other_person
          other:
            definition: Anyone else, such as a partner, sibling or child.
            marks:
            - other_person
        default: patient
      amount:
        definition: How much (2 packs, a glass, heavy, 30 pack-years).
      frequency:
        definition: How often (per day, on weekends, rarely, socially).
      duration:
        definition: For how long (for 20 years, since age 16).
      history:
        definition: When it ended or last happened (in 2015, 3 years ago).
      method:
        definition: How it is taken, other than by plain smoking or drinking (IV,
          snorts, chews, vapes).
      substance:
        definition: Which product or kind (cigars, wine, heroin, illicit).
  Employment:
    definition: Having or lacking work. The trigger is the heading (Occupation) if
      there is one, else the word about work (works, job, retired, unemployed, disability),
      else the profession. The patient's own studies are Education_access.
    arguments:
      status:
        labels:
          employed:
            definition: Has a job or a business, or is on parental leave from one.
          unemployed:
            definition: Has no job, or only a former job is mentioned.
          retired:
            definition: Has retired.
          on_disability:
            definition: Is on disability benefit or on medical leave.
          student:
            definition: Someone other than the patient is in higher education or training.
          homemaker:
            definition: Is called a homemaker, a housewife or a stay-at-home parent.
        required: true
      experiencer:
        definition: Who the event is about.
        labels:
          patient:
            definition: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient
              up.
            marks:
            - other_person
          other:
            definition: Anyone else, such as a partner, sibling or child.
            marks:
            - other_person
        default: patient
      duration:
        definition: For how long (for 20 years, since age 16).
      history:
        definition: When it ended or last happened (in 2015, 3 years ago).
      occupation:
        definition: The job or the field of work (welder, in retail).
  Living_arrangement:
    definition: Where and with whom the patient lives. The trigger is the verb (lives,
      resides, staying) if there is one, else the heading or the most telling words
      (Housing, homeless, foster care). Being married, having children, a list of
      relatives and feeling safe at home do not count.
    arguments:
      status:
        labels:
          current:
            definition: Holds now, or held just before this admission.
          past:
            definition: No longer holds.
            marks:
            - past
          future:
            definition: Is planned.
            marks:
            - future
        required: true
      experiencer:
        definition: Who the event is about.
        labels:
          patient:
            definition: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient
              up.
            marks:
            - other_person
          other:
            definition: Anyone else, such as a partner, sibling or child.
            marks:
            - other_person
        default: patient
      household:
        definition: Who shares the home. A parent outranks other relatives.
        labels:
          alone:
            definition: Nobody.
          with_both_parents:
            definition: Both parents, or the "family" of a child.
          with_single_parent:
            definition: One parent, with or without a step-parent.
          with_partner:
            definition: A spouse or partner, with or without children.
          with_other_relatives:
            definition: Other relatives, or the "family" of an adult.
          with_foster:
            definition: A foster family.
          with_others:
            definition: Friends, roommates or other unrelated people.
      residence:
        definition: The kind of dwelling, only if the note names it. Living with someone
          does not imply one.
        labels:
          home:
            definition: A house, apartment or other private home.
          institution:
            definition: A nursing home, assisted living, group home, dormitory, orphanage
              or prison.
          homeless:
            definition: The street, a car or a shelter.
          unstable:
            definition: Housing that is temporary or at risk, such as couch surfing,
              a motel or a coming eviction.
      duration:
        definition: For how long (for 20 years, since age 16).
      history:
        definition: When it ended or last happened (in 2015, 3 years ago).
  Education_access:
    definition: The patient's present schooling. The trigger is the grade or year
      if there is one, else the school word. Day care, an adult's finished education
      and other people's schooling do not count.
    arguments:
      status:
        labels:
          'yes':
            definition: Attends school or college, is taught at home, or is about
              to start.
          'no':
            definition: Has dropped out, was expelled or is not enrolled.
            marks:
            - negated
        required: true
      experiencer:
        definition: Who the event is about.
        labels:
          patient:
            definition: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient
              up.
            marks:
            - other_person
          other:
            definition: Anyone else, such as a partner, sibling or child.
            marks:
            - other_person
        default: patient
  Food_insecurity:
    definition: The household's difficulty in affording food, or its use of food aid
      (food stamps, SNAP, WIC, a food bank). Diet and appetite do not count.
    arguments:
      status:
        labels:
          current:
            definition: Is present, or is in the history with no sign of having ended.
          past:
            definition: Has ended.
            marks:
            - past
          none:
            definition: Is denied.
            marks:
            - negated
        required: true
      experiencer:
        definition: Who the event is about.
        labels:
          patient:
            definition: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient
              up.
            marks:
            - other_person
          other:
            definition: Anyone else, such as a partner, sibling or child.
            marks:
            - other_person
        default: patient
  Mental_health:
    definition: A mental health problem, such as depression, anxiety, PTSD, self-harm
      or thoughts of suicide. Each problem named is its own event and trigger. Everyday
      stress and a passing mood do not count.
    arguments:
      status:
        labels:
          current:
            definition: Is present, or is in the history with no sign of having ended.
          past:
            definition: Has ended.
            marks:
            - past
          none:
            definition: Is denied.
            marks:
            - negated
        required: true
      experiencer:
        definition: Who the event is about.
        labels:
          patient:
            definition: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient
              up.
            marks:
            - other_person
          other:
            definition: Anyone else, such as a partner, sibling or child.
            marks:
            - other_person
        default: patient
  Prior_trauma:
    definition: Abuse, violence, a bereavement or the parents' separation. Each kind
      named is its own event. Injuries from accidents, and an adult's own divorce
      or widowed status, do not count.
    arguments:
      status:
        labels:
          'yes':
            definition: It happened, or is suspected.
          'no':
            definition: It is denied.
            marks:
            - negated
        required: true
      kind:
        labels:
          divorce_separation:
            definition: The parents have parted, or one is absent.
          loss:
            definition: Someone close has died.
          psychological:
            definition: Emotional abuse, neglect, bullying, or trauma of no stated
              kind.
          physical:
            definition: Physical abuse or assault.
          domestic_violence:
            definition: Violence between partners or caregivers, suffered or witnessed.
          sexual:
            definition: Sexual abuse or assault.
        required: true
        cue: false
      experiencer:
        definition: Who the event is about.
        labels:
          patient:
            definition: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient
              up.
            marks:
            - other_person
          other:
            definition: Anyone else, such as a partner, sibling or child.
            marks:
            - other_person
        default: patient
  Adoption:
    definition: The patient was adopted. Foster care does not count.
    arguments:
      experiencer:
        definition: Who the event is about.
        labels:
          patient:
            definition: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient
              up.
            marks:
            - other_person
          other:
            definition: Anyone else, such as a partner, sibling or child.
            marks:
            - other_person
        default: patient
examples:
- '{Retired|Employment#1 status=retired} {bus driver|occupation#1} who {lives|Living_arrangement#2
  status=current} {alone|household=alone#2}. He {gave up|status=past#3} {smoking|Tobacco#3}
  {in 2011|history#3}. {Drinks|Alcohol#4 status=current} {two|amount#4} {beers|substance#4}
  {a night|frequency#4}.'
- Married, two grown sons. She {denies|status=none#1,2,3} {tobacco|Tobacco#1}, {alcohol|Alcohol#2}
  or {{recreational|substance#3} drug use|Drug#3}. She {works|Employment#4 status=employed}
  {as a florist|occupation#4}.
- Allergic to sulfa drugs. Skin cleaned with an alcohol swab. Her father died of a
  stroke at 80. Advised to drink more water.
- '{Smoking status|Tobacco#1}: {Never|status=never#1}

  Alcohol use: Not on file

  {Drug use|Drug#2}: {Yes|status=current#2}, {cannabis|substance#2} {twice a week|frequency#2}

  {Food insecurity|Food_insecurity#3}: {No|status=none#3}'
- '{Adopted|Adoption#1} at two, now in {4th grade|Education_access#2 status=yes}.
  {Lives|Living_arrangement#3 status=current} {with mom|household=with_single_parent#3}
  in an {apartment|residence=home#3} since the {divorce|Prior_trauma#4 status=yes
  kind=divorce_separation}. {Mom|experiencer=caregiver#5,6} has {depression|Mental_health#5
  status=current} and {smokes|Tobacco#6 status=current} outside.'
- '{Staying|Living_arrangement#1 status=current} {on a friend''s couch|residence=unstable#1}.
  {No|status=none#2} {EtOH|Alcohol#2}. {Used to|status=past#3} {inject|method#3} {heroin|Drug#3
  substance#3}, last {6 years ago|history#3}.'
category: social-history
codes:
  Tobacco:
  - when:
      status:
      - current
    says:
    - smok*
    - smkr
    - exsmok*
    - cig
    - cigs
    - cigar*
    - pipe
    - pack*
    - pk*
    - ppd
    unless:
    - smokeless
    - chew*
    - dip*
    - snuff
    - snus
    - vap*
    - e-cig*
    - ecig*
    - electronic
    - juul*
    - patch*
    - gum
    - pouch*
    - second*
    - passive*
    - expos*
    code:
    - system: loinc
      code: 72166-2
      name: Tobacco smoking status
    value:
    - system: snomed
      code: '77176002'
      name: Smoker
  - when:
      status:
      - past
    says:
    - smok*
    - smkr
    - exsmok*
    - cig
    - cigs
    - cigar*
    - pipe
    - pack*
    - pk*
    - ppd
    unless:
    - smokeless
    - chew*
    - dip*
    - snuff
    - snus
    - vap*
    - e-cig*
    - ecig*
    - electronic
    - juul*
    - patch*
    - gum
    - pouch*
    - second*
    - passive*
    - expos*
    code:
    - system: loinc
      code: 72166-2
      name: Tobacco smoking status
    value:
    - system: snomed
      code: '8517006'
      name: Former smoker
  - when:
      status:
      - never
    says:
    - smok*
    - tobacco
    - tob
    - cigarette*
    unless:
    - smokeless
    - chew*
    - dip*
    - snuff
    - snus
    - vap*
    - e-cig*
    - ecig*
    - electronic
    - juul*
    - patch*
    - gum
    - pouch*
    - second*
    - passive*
    - expos*
    - cigar
    - cigars
    - pipe
    - hookah
    code:
    - system: loinc
      code: 72166-2
      name: Tobacco smoking status
    value:
    - system: snomed
      code: '266919005'
      name: Never smoked
  - when:
      status:
      - current
    says:
    - tobacco
    - tob
    - snuff
    - snus
    unless:
    - vap*
    - e-cig*
    - ecig*
    - electronic
    - second*
    - passive*
    - expos*
    code:
    - system: icd10cm
      code: Z72.0
      name: Tobacco use
  Employment:
  - when:
      status:
      - unemployed
    code:
    - system: loinc
      code: 67875-5
      name: Current employment
    value:
    - system: snomed
      code: '73438004'
      name: Unemployed
    - system: loinc
      code: LA17956-6
    domain: employment-status
  Living_arrangement:
  - when:
      residence:
      - homeless
    code:
    - system: snomed
      code: '32911000'
      name: Homeless
    - system: icd10cm
      code: Z59.00
    domain: homelessness
  - when:
      residence:
      - unstable
    code:
    - system: icd10cm
      code: Z59.819
      name: Housing instability
    domain: housing-instability
  Food_insecurity:
  - when:
      status:
      - current
    unless:
    - snap
    - wic
    - ebt
    - stamps
    - pantry
    - bank
    code:
    - system: snomed
      code: '733423003'
      name: Food insecurity
    - system: icd10cm
      code: Z59.41
    domain: food-insecurity
