version: 1
name: sdoh
description: Social determinants of health in the clinical notes of patients of any age.

rules:
  - >-
    Record what the note states, including what it denies. General advice, a leaflet, the name of a screening
    or a medicine, an unanswered question, an empty box, "unknown" and "not on file" state nothing.
  - >-
    On a form, the trigger is the question, and the answer is the cue. A section's title is no trigger.
  - >-
    One denial can cover a list. Each item of the list is its own event, and all share the cue.
  - >-
    A trigger carries one event of a type. Within a sentence, make a second event of the same type only
    for another person, another label or a separate problem, and give it other words as its trigger.
  - >-
    Where no other words show a status, as in "Smoker" or "Lives with", the trigger is also the cue.
  - >-
    A relative's illness or cause of death, given as family medical history, is not an event.

events:
  Tobacco:
    definition: >-
      Use of tobacco or nicotine in any form, vaping included. The trigger is the general word (tobacco use,
      smoking, smoker) if there is one, else the verb (smokes, chews), else the product (cigars).
      Second-hand smoke is another person's use.
    arguments:
      status: &use
        required: true
        labels:
          current: Uses it now, however seldom, or is still trying to stop.
          past: {definition: Used it and has stopped., marks: past}
          none: {definition: "Denies use, without saying never.", marks: negated}
          never: {definition: Is said never to have used it., marks: never}
      experiencer: &experiencer
        definition: Who the event is about.
        default: patient
        labels:
          patient: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient up.
            marks: other_person
          other: {definition: "Anyone else, such as a partner, sibling or child.", marks: other_person}
      amount: &amount How much (2 packs, a glass, heavy, 30 pack-years).
      frequency: &frequency How often (per day, on weekends, rarely, socially).
      duration: &duration For how long (for 20 years, since age 16).
      history: &history When it ended or last happened (in 2015, 3 years ago).
      method: &method How it is taken, other than by plain smoking or drinking (IV, snorts, chews, vapes).
      substance: &product Which product or kind (cigars, wine, heroin, illicit).
      form:
        since: 2
        definition: Left out where the note says only tobacco or nicotine.
        cue: false
        labels:
          smoked: Smoking, cigarettes, packs, cigars, a pipe or a hookah.
          vaped: Vaping or e-cigarettes.
          smokeless: Chewing tobacco, snuff, snus or pouches.

  Alcohol:
    definition: >-
      Drinking alcohol. The trigger is the general word (alcohol use, EtOH) if there is one, else the verb
      or the person (drinks, drinker), else the drink (beer). Coffee and soft drinks do not count.
    arguments: &substance
      status: *use
      experiencer: *experiencer
      amount: *amount
      frequency: *frequency
      duration: *duration
      history: *history
      method: *method
      substance: *product

  Drug:
    definition: >-
      Use of cannabis or street drugs, or misuse of medicines. The trigger is the general word (drug use,
      substance abuse, IVDU, illicits) if there is one, else the first drug named. Medicines taken as
      prescribed, drug allergies and caffeine do not count.
    arguments: *substance

  Employment:
    definition: >-
      Having or lacking work. The trigger is the heading (Occupation) if there is one, else the word about
      work (works, job, retired, unemployed, disability), else the profession. The patient's own studies
      are Education_access.
    arguments:
      status:
        required: true
        labels:
          employed: Has a job or a business, or is on parental leave from one.
          unemployed: Has no job, or only a former job is mentioned.
          retired: Has retired.
          on_disability: Is on disability benefit or on medical leave.
          student: Someone other than the patient is in higher education or training.
          homemaker: Is called a homemaker, a housewife or a stay-at-home parent.
      experiencer: *experiencer
      duration: *duration
      history: *history
      occupation: The job or the field of work (welder, in retail).

  Living_arrangement:
    definition: >-
      Where and with whom the patient lives. The trigger is the verb (lives, resides, staying) if there is
      one, else the heading or the most telling words (Housing, homeless, foster care). Being married,
      having children, a list of relatives and feeling safe at home do not count.
    arguments:
      status:
        required: true
        labels:
          current: Holds now, or held just before this admission.
          past: {definition: No longer holds., marks: past}
          future: {definition: Is planned., marks: future}
      experiencer: *experiencer
      household:
        definition: Who shares the home. A parent outranks other relatives.
        labels:
          alone: Nobody.
          with_both_parents: Both parents, or the "family" of a child.
          with_single_parent: One parent, with or without a step-parent.
          with_partner: A spouse or partner, with or without children.
          with_other_relatives: Other relatives, or the "family" of an adult.
          with_foster: A foster family.
          with_others: Friends, roommates or other unrelated people.
      residence:
        definition: The kind of dwelling, only if the note names it. Living with someone does not imply one.
        labels:
          home: A house, apartment or other private home.
          institution: A nursing home, assisted living, group home, dormitory, orphanage or prison.
          homeless: The street, a car or a shelter.
          unstable: Housing that is temporary or at risk, such as couch surfing, a motel or a coming eviction.
      duration: *duration
      history: *history

  Education_access:
    definition: >-
      The patient's present schooling. The trigger is the grade or year if there is one, else the school
      word. Day care, an adult's finished education and other people's schooling do not count.
    arguments:
      status:
        required: true
        labels:
          "yes": Attends school or college, is taught at home, or is about to start.
          "no": {definition: "Has dropped out, was expelled or is not enrolled.", marks: negated}
      experiencer: *experiencer

  Food_insecurity:
    definition: >-
      The household's difficulty in affording food, or its use of food aid (food stamps, SNAP, WIC, a food
      bank). Diet and appetite do not count.
    arguments:
      status: &presence
        required: true
        labels:
          current: Is present, or is in the history with no sign of having ended.
          past: {definition: Has ended., marks: past}
          none: {definition: Is denied., marks: negated}
      experiencer: *experiencer
      kind:
        since: 2
        cue: false
        labels:
          shortage: Going short, worrying that food will run out, or depending on charity for it.
          aid: Only the use of food aid is mentioned.

  Housing_insecurity:
    since: 2
    definition: >-
      Having no home, or being at risk of losing it. Where the note also says where the patient stays, that
      is a Living_arrangement too. "Stable housing" is a denial. Repairs and pests do not count.
    arguments:
      status: *presence
      experiencer: *experiencer
      kind:
        definition: Left out where the note speaks of housing needs in general.
        cue: false
        labels:
          homeless: The street, a car, a tent or a shelter.
          unstable: Rent or mortgage arrears, eviction, fear of losing the home, couch surfing or a motel.

  Transportation_need:
    since: 2
    definition: >-
      Lacking a way to get to care, work or the shops. "Has reliable transportation" is a denial. How the
      patient arrived, and taking the bus or getting a lift with no trouble, do not count.
    arguments: &need
      status: *presence
      experiencer: *experiencer

  Utilities_need:
    since: 2
    definition: Electricity, gas, heating or water that is cut off, is threatened or cannot be paid for.
    arguments: *need

  Financial_strain:
    since: 2
    definition: >-
      Money trouble, debt, or being unable to pay for basics, medicines or care. Trouble with rent, food,
      utilities or fares alone is only that need. Being uninsured, out of work or on benefits does not count.
    arguments: *need

  Safety_concern:
    since: 2
    definition: >-
      Being hurt, threatened, controlled or exploited by a partner, a relative or someone else who is close,
      or feeling unsafe at home. "Feels safe at home" is a denial. Abuse that is named is a Prior_trauma too,
      and an adult's childhood abuse is only that. Falls and self-harm do not count.
    arguments: *need

  Social_isolation:
    since: 2
    definition: >-
      Loneliness, or having hardly anyone to see or turn to. "Good social support" is a denial. Living alone
      or being widowed does not count by itself, nor does isolation for an infection.
    arguments: *need

  Mental_health:
    definition: >-
      A mental health problem, such as depression, anxiety, PTSD, self-harm or thoughts of suicide. Each
      problem named is its own event and trigger. Everyday stress and a passing mood do not count.
    arguments:
      status: *presence
      experiencer: *experiencer

  Prior_trauma:
    definition: >-
      Abuse, violence, a bereavement or the parents' separation. Each kind named is its own event. Injuries
      from accidents, and an adult's own divorce or widowed status, do not count.
    arguments:
      status:
        required: true
        labels:
          "yes": It happened, or is suspected.
          "no": {definition: It is denied., marks: negated}
      kind:
        required: true
        cue: false
        labels:
          divorce_separation: The parents have parted, or one is absent.
          loss: Someone close has died.
          psychological: Emotional abuse, neglect, bullying, or trauma of no stated kind.
          physical: Physical abuse or assault.
          domestic_violence: Violence between partners or caregivers, suffered or witnessed.
          sexual: Sexual abuse or assault.
      experiencer: *experiencer

  Adoption:
    definition: The patient was adopted. Foster care does not count.
    arguments:
      experiencer: *experiencer

examples:
  - >-
    {Retired|Employment#1 status=retired} {bus driver|occupation#1} who {lives|Living_arrangement#2
    status=current} {alone|household=alone#2}. He {gave up|status=past#3} {smoking|Tobacco#3 form=smoked}
    {in 2011|history#3}. {Drinks|Alcohol#4 status=current} {two|amount#4} {beers|substance#4}
    {a night|frequency#4}.
  - >-
    Married, two grown sons. She {denies|status=none#1,2,3} {tobacco|Tobacco#1}, {alcohol|Alcohol#2} or
    {{recreational|substance#3} drug use|Drug#3}. She {works|Employment#4 status=employed}
    {as a florist|occupation#4}.
  - >-
    Allergic to sulfa drugs. Skin cleaned with an alcohol swab. Her father died of a stroke at 80.
    Advised to drink more water.
  - |-
    {Smoking status|Tobacco#1 form=smoked}: {Never|status=never#1}
    Alcohol use: Not on file
    {Drug use|Drug#2}: {Yes|status=current#2}, {cannabis|substance#2} {twice a week|frequency#2}
    {Food insecurity|Food_insecurity#3 kind=shortage}: {No|status=none#3}
    Worried about {losing your home|Housing_insecurity#4 kind=unstable}? {Yes|status=current#4}
  - >-
    {Adopted|Adoption#1} at two, now in {4th grade|Education_access#2 status=yes}. {Lives|Living_arrangement#3
    status=current} {with mom|household=with_single_parent#3} in an {apartment|residence=home#3} since the
    {divorce|Prior_trauma#4 status=yes kind=divorce_separation}. {Mom|experiencer=caregiver#5,6} has
    {depression|Mental_health#5 status=current} and {smokes|Tobacco#6 status=current form=smoked} outside.
  - >-
    {Staying|Living_arrangement#1 status=current} {on a friend's {couch|Housing_insecurity#4
    status=current kind=unstable}|residence=unstable#1}.
    {No|status=none#2} {EtOH|Alcohol#2}. {Used to|status=past#3} {inject|method#3}
    {heroin|Drug#3 substance#3}, last {6 years ago|history#3}.
  - >-
    Missed two visits because she had {no ride|Transportation_need#1 status=current}.
    {Cannot afford|Financial_strain#2 status=current} her inhaler.
    {Feels safe|Safety_concern#3 status=none} at home.

category: social-history
codes:
  Tobacco:  # Only smoking has a smoking status, and a mere denial has none.
    - when: {status: current, form: smoked}
      code: &smoking_status loinc 72166-2 Tobacco smoking status
      value: &smoker snomed 77176002 Smoker
    - when: {status: past, form: smoked}
      code: *smoking_status
      value: &former snomed 8517006 Former smoker
    - when: {status: current, form: smokeless}
      code: &tobacco_use icd10cm Z72.0 Tobacco use
    # An event that has no form, as none has in results of the first edition, goes by its words.
    - when: {status: current, form: ""}
      says: &smoking [smok*, smkr, exsmok*, cig, cigs, cigar*, pipe, pack*, pk*, ppd]
      unless: &not_smoking
              [smokeless, chew*, dip*, snuff, snus, vap*, e-cig*, ecig*, electronic, juul*, patch*, gum,
               pouch*, second*, passive*, expos*]
      code: *smoking_status
      value: *smoker
    - when: {status: past, form: ""}
      says: *smoking
      unless: *not_smoking
      code: *smoking_status
      value: *former
    - when: {status: never, form: [smoked, ""]}
      says: [smok*, nonsmok*, tobacco, tob, cigarette*]
      unless: [smokeless, chew*, dip*, snuff, snus, vap*, e-cig*, ecig*, electronic, juul*, patch*, gum,
               pouch*, second*, passive*, expos*, cigar, cigars, pipe, hookah]
      code: *smoking_status
      value: snomed 266919005 Never smoked
    - when: {status: current, form: ""}
      says: [tobacco, tob, snuff, snus]
      unless: [vap*, e-cig*, ecig*, electronic, second*, passive*, expos*]
      code: *tobacco_use
  Employment:
    - when: {status: unemployed}
      code: loinc 67875-5 Current employment
      value: [snomed 73438004 Unemployed, loinc LA17956-6]
      domain: employment-status
  Living_arrangement:
    - when: {residence: homeless}
      code: &homeless [snomed 32911000 Homeless, icd10cm Z59.00]
      domain: homelessness
    - when: {residence: unstable}
      code: &unstable icd10cm Z59.819 Housing instability
      domain: housing-instability
  Housing_insecurity:
    - {when: {kind: homeless}, code: *homeless, domain: homelessness}
    - {code: *unstable, domain: housing-instability}
  Food_insecurity:  # Having food aid is not, by itself, the finding.
    - when: {kind: shortage}
      code: &food [snomed 733423003 Food insecurity, icd10cm Z59.41]
      domain: food-insecurity
    - when: {kind: ""}
      unless: &food_aid [snap, wic, ebt, stamps, pantry, pantries, bank, calfresh, meals on wheels,
                         assistance]
      code: *food
      domain: food-insecurity
  Transportation_need:
    - {code: &transport icd10cm Z59.82 Transportation insecurity, domain: transportation-insecurity}
  Utilities_need:
    - unless: &cut_off [was shut, were shut, been shut, got shut, is shut, was cut, been cut, got cut,
                        disconnected, was turned off, been turned off, no heat*, no electric*, no power,
                        no running, no water, no gas, without]
      code: &utility_bills icd10cm Z59.861 Difficulty paying for utilities
      domain: financial-insecurity
    - unless: &only_threatened [threat*, notice, warn*, will, may, might, about to, worr*, afraid]
      code: &no_utilities icd10cm Z59.12 Inadequate housing utilities
      domain: inadequate-housing
    - {code: *utility_bills, domain: financial-insecurity}
  Financial_strain:
    - {code: &money icd10cm Z59.869 Financial insecurity, domain: financial-insecurity}
  Social_isolation:
    - {code: [snomed 422650009 Social isolation, icd10cm Z60.4], domain: social-connection}

variables:
  smoking:
    definition: Smoked tobacco only.
    from: Tobacco
    only: smoked
    words:
      units: {pack: 1, packs: 1, pk: 1, pks: 1, packet*: 1, pkt*: 1, carton*: 10, cig: 0.05, cigs: 0.05,
              cigarette*: 0.05, ciggies: 0.05, roll-up*: 0.05, rollies: 0.05}
      daily: {ppd: 1, p.p.d: 1, pkpd: 1, cpd: 0.05}
      unnamed_unit: 0.05
      total: [pack-year*, pack-yr*, packs-year*, pack/year*, pack/yr*, pk-year*, pk-yr*, pk/yr*, pck-yr*,
              pack-y, pk-y, py, pys, pyh, pyr, pyrs, p-yr*, p/y, p.y, ppy, year-pack*, pack* per year history,
              pack* a year history, pack* per year smoking]
      starts: [start*, began, begun, beginning, onset, took up, picked up, picked it up, restart*, resum*,
               relaps*, 1st cig*, went back, cut down, cut back, reduced, decreased, increased]
      stops: [quit*, stop, stopped, stopping, gave up, gave it up, gave them up, given up, giving up, ceased,
              cessation, discontinued, kicked, ended, end date, abstinent, abstained, smoke-free,
              tobacco-free, cigarette-free, nicotine-free, last cig*, last smok*, last use*, not smok*,
              n't smok*, hasn't smok*, haven't smok*, not had a cig*, hasn't had a cig*, not touched,
              hasn't touched, no cig*, no smoking, no tobacco, none since, not since, non-smoker, off cig*,
              last attempt to quit,
              d/c'd, remission, switched to vap*, switched from cig* to vap*]
      former: [former, ex, ex-smoker, reformed]
      others: [alcohol*, etoh, drink*, drank, beer*, wine, liquor, sober, sobriety, drug*, marijuana,
               cannabis, weed, cocaine, crack, heroin, meth, vap*, e-cig*, juul*, smokeless, chew*, snuff,
               dip, caffeine, coffee, job, work*, retired, passive, second-hand, six-pack, 6-pack, 12-pack]
      people: [wife, husband, spouse, partner, boyfriend, girlfriend, mother, father, mom, mum, dad, parent*,
               brother*, sister*, sibling*, son, sons, daughter*, child, grand*, uncle, aunt, friend*,
               roommate*, family history, family hx, fhx, fh, uspstf, guideline*, criteria]
      general: [adults, people, individuals, a person, anyone, those who, those with, patients who,
                patients with]
  pack_years:
    definition: The latest stated total, or else packs a day times years, up to the quit year or the latest
      note that shows smoking. A pack is 20 cigarettes.
    from: smoking
    gives: total
  quit_year:
    definition: The year in which smoking stopped. A current smoker has none.
    from: smoking
    gives: end_year
    argument: history

  housing_need:
    definition: Having no home, or being at risk of losing it. "Stable housing" is a denial.
    from:
      - Housing_insecurity
      - {type: Living_arrangement, when: {residence: [homeless, unstable]}}
    by: [kind, residence]
    rename: &need_labels {current: "yes", none: "no"}
    suggest:
      - kind: homeless
        says: [street*, car, van, truck, vehicle, tent, encampment, outside, outdoors, unsheltered, rough,
               bridge, abandoned, park, woods, Z59.02]
        unless: [shelter, shelters, street drug*, outside hospital, outside record*, outside facility, hit by,
                 struck by, accident, crash]
        code: icd10cm Z59.02 Unsheltered homelessness
      - kind: homeless
        says: [shelter, shelters, sheltered, mission, hostel, transitional, motel, Z59.01]
        unless: [street*, car, tent, referr*, list, refus*, declin*]
        code: icd10cm Z59.01 Sheltered homelessness
      - {kind: homeless, code: icd10cm Z59.00 Homelessness}
      - {kind: unstable, code: *unstable}
  food_need:
    definition: Going short of food. Having food aid is not enough.
    from: Food_insecurity
    only: shortage
    rename: *need_labels
    suggest: [{code: icd10cm Z59.41 Food insecurity}]
  transportation_need: {from: Transportation_need, rename: *need_labels, suggest: [{code: *transport}]}
  utilities_need:
    from: Utilities_need
    rename: *need_labels
    suggest: [{says: *cut_off, unless: *only_threatened, code: *no_utilities}, {code: *utility_bills}]
  financial_need: {from: Financial_strain, rename: *need_labels, suggest: [{code: *money}]}
  safety_need: {from: Safety_concern, rename: *need_labels}
  isolation_need:
    from: Social_isolation
    rename: *need_labels
    suggest:
      - {says: [support], unless: [isolat*, lonel*], code: icd10cm Z60.8 Inadequate social support}
      - code: icd10cm Z60.4 Social isolation

  # The rest say which mention stands, for an event type's own columns and for the variables above.
  Tobacco:
    by: form
    kinds:
      smoked: [smok*, non-smok*, ex-smok*, smkr, cig, cigs, cigar*, pipe, hookah, pack, packs, pack-year*,
               pk*, ppd, cpd]
      vaped: [vap*, e-cig*, electronic cig*, juul*, smok* e-cig*, smok* a vape]
      smokeless: [smokeless, smokeless tobacco, chew*, chew* tobacco, dip, dips, dipp*, dip* tobacco,
                  oral tobacco, snuff, snus, pouch*, zyn]
      any: [tobacco, tob, nicotine]
    usual: smoked
    firm: &firm_use
      - when: {status: current}
        says: [again, relaps*, resum*, restart*, still, continues, back to, back on, back up, now]
      - when: {status: past}
        says: [quit, stopped, gave up, given up, sober, clean, abstinent, remission, not touched, not smoked,
               none since, not since, last drink, last use*, last cig*, smoke-free, no longer, no alcohol since,
               no drinks since, no drugs since, no tobacco since, no cig* since]
        unless: [tried, tries, trying, attempt*, plan*, want*, hop*, ready, advised]
    weak:
      - &habit_named
        when: {status: current}
        says: [disorder, dependence, abuse, history of, hx of, h/o, smoked, drank, used, pack-year*, pk-yr*, py,
               packs/day, started, start date, began]
        unless: &in_use [smokes, drinks, uses, current, currently, active*, every day, some days, counsel*,
                         advised, today, yesterday, last night, morning, days ago, week*, month*, recent*,
                         withdrawal, intoxicat*, detox*, overdos*, present illness]
      - &habit_listed
        when: {status: current}
        under: &problem_list [problem list, "problems:", active problem*, chronic problem*, medical problem*, pmh*,
                              medical history]
        unless: *in_use
      - when: {status: none}  # Whoever denies cigars may still smoke cigarettes.
        says: [cigar, cigars, pipe, pipes, hookah]
        unless: [cigarette*, cig, cigs, any, anything]
  Alcohol:
    kinds:
      misuse: [alcohol* abuse, etoh abuse, alcohol* misuse, alcohol withdrawal, binge*, binge drink*,
               heavy drink*, heavy alcohol, excess* drink*, excess* alcohol, problem drink*, drink* problem*]
      spirits: [liquor, spirits]
      any: [alcohol*, etoh, drink*]
    firm: *firm_use
    weak: &weak_use [*habit_named, *habit_listed]
  Drug:
    kinds:
      cannabis: [marijuana, cannabis, thc, mj, weed, pot, edible*, hash*, joint*, gummies]
      opioid: [heroin, fentanyl, opioid*, opiate*, oud, oxy*, percocet*, narcotic*, pain pills, opioid drug*]
      cocaine: [cocaine, crack, coke]
      amphetamine: [meth, methamphetamine*, amphetamine*, speed, adderall]
      sedative: [benzo*, xanax, sedative*, barbiturate*, ghb]
      hallucinogen: [lsd, acid, mushroom*, psilocybin, hallucinogen*, pcp, ketamine, mdma, ecstasy, molly]
      inhalant: [inhalant*, huff*, nitrous]
      kratom: [kratom]
      synthetic: [k2, spice, bath salts, synthetic drug*]
      prescription: [prescription, prescription drug*]
      injected: [iv, i.v, ivdu, ivda, idu, intravenous*, inject*, needle*, iv drug*, i.v. drug*,
                 intravenous drug*, inject* drug*, iv substance*, iv illicit drug*]
      any: [drug*, substance*, illicit*, recreational]
    firm: *firm_use
    weak: *weak_use
  Employment:
    order: [on_disability, employed, retired, student, homemaker, unemployed]
    outlasts: {on_disability: unemployed, retired: unemployed, homemaker: unemployed}
    weak:
      - when: {status: [employed, unemployed]}
        says: [worked, former*, previous*, used to, was a, was an, occupation, profession, by trade]
        unless: [now, currently, works, unemployed, laid off, not working]
    suggest:
      - when: {status: unemployed}
        says: [unemploy*, jobless, laid off, fired, let go, lost, out of work, no job, between jobs,
               looking for, not working, not employed, not currently, redundant]
        code: icd10cm Z56.0 Unemployment
  Living_arrangement:
    by: residence
    kinds: {homeless: [], unstable: []}
    exclusive: true
    outlasts: {current: past}
    weak: [{when: {residence: homeless}, under: *problem_list}]
    ended_by: [{type: Living_arrangement, when: {residence: [home, institution]}}]
    suggest:
      - when: {household: alone}
        says: [struggl*, difficult*, unable, cannot, unsafe, no help, no one, nobody, no support]
        unless: [no difficult*, without difficult*, without any difficult*, denies, not struggl*, breath*,
                 swallow*, sleeping]
        code: icd10cm Z60.2 Problems related to living alone
      - {when: {household: with_foster}, code: icd10cm Z62.21 Child in welfare custody}
  Housing_insecurity:
    by: kind
    kinds:
      homeless: [homeless*, unhoused, undomiciled, shelter]
      unstable: [evict*, rent, mortgage, couch*, motel]
    usual: unstable
    firm: [{when: {status: past}, says: [housed, rehoused, no longer, resolved]}]
    weak: [{when: {status: current}, under: *problem_list}]
    exclusive: true
    ended_by:  # Someone who is behind on the rent has a home all the while.
      - type: Living_arrangement
        when: {residence: home}
        unless: &guest [friend*, couch, sofa, temporar*, for now, staying]
        spares: [rent, mortgage, evict*, foreclos*, landlord, lose, losing, pay, afford, arrears]
      - type: Living_arrangement
        when: {residence: home}
        says: [moved, new, own, rehoused, housed, secured, permanent, stable, subsidi*]
        unless: *guest
      - type: Living_arrangement
        when: {residence: institution}
        says: [long-term, permanent*, assisted living]
  Food_insecurity:
    by: kind
    kinds:
      shortage: [insecur*, afford*, hungry, hunger, skip*, run* out, ran out, enough, short, relies, rely*,
                 depend*]
      aid: *food_aid
    usual: shortage
  Mental_health:
    kinds:
      depression: [depress*, mdd]
      anxiety: [anxi*, gad, panic]
      ptsd: [ptsd, post-traumatic]
      bipolar: [bipolar, mania, manic]
      psychosis: [schizo*, psychosis, psychotic, hallucinat*, avh]
      self_harm: [suicid*, si, self-harm*, self-injur*, cutting]
      harm_to_others: [homicid*, hi]
  Prior_trauma:
    outlasts: {"yes": "no"}
    suggest:
      - when: {kind: loss}
        says: [grief, griev*, bereave*, mourn*, recent*]
        unless: [friend*, dog, cat, pet]
        code: icd10cm Z63.4 Death of family member
      - when: {kind: divorce_separation}
        says: [divorc*, separat*]
        unless: [when he was, when she was, as a child, childhood, growing up, years ago]
        code: icd10cm Z63.5 Disruption of family by separation and divorce
