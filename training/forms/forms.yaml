# Forms, as record systems print them.
epic_history: |
  + <Social History~>
  + Tobacco Use
  $epic_smoking
  ? $passive
  $smokeless
  ? $vaping
  + <Substance Use Topics~Substance and Sexual Activity>
  $epic_alcohol
  $epic_drug
  ? Sexual activity :: <Yes~Not Currently~Never> <// Partners :: <Male~Female>~>
epic_socioeconomic: |
  + Socioeconomic History
  Marital status :: <Married~Single~Widowed> <// Spouse name :: Not on file~>
  ? $other_row
  + Occupational History
  <{Occupation|Employment} :: $work_status~Not on file>
  + <Social Needs~>
  ? {Financial resource strain|Financial_strain} :: $how_hard
  ? {Food insecurity|Food_insecurity kind=shortage} // Worry :: $how_true
  ? {Transportation needs|Transportation_need} // Medical :: $yes_no
  + Tobacco Use
  $epic_smoking
  ? $epic_alcohol
epic_drivers: |
  + <Social Determinants of Health~Social Drivers of Health~>
  {Financial Resource Strain|Financial_strain} :: $risk
  ? <Overall Financial Resource Strain (CARDIA) // ~>Difficulty of {Paying Living Expenses|Financial_strain} :: $how_hard
  {Food Insecurity|Food_insecurity kind=shortage} :: <{No|status=none} Food Insecurity~Food Insecurity {Present|status=current}> $dated
  <Hunger Vital Sign // ~>Worried About Running Out of {Food|Food_insecurity kind=shortage} in the Last Year :: $how_true
  ? Ran Out of {Food|Food_insecurity kind=shortage} in the Last Year :: $how_true
  {Transportation Needs|Transportation_need} :: <{No|status=none}~{Unmet|status=current}> Transportation Needs $dated
  ? <PRAPARE - Transportation // ~>{Lack of Transportation|Transportation_need} (Medical) :: $yes_no
  ? {Lack of Transportation|Transportation_need} (Non-Medical) :: $yes_no
  ? Physical Activity :: <Inactive~Sufficiently Active~Insufficiently Active> $dated <// Days of Exercise per Week :: <0..7> days~>
epic_connections: |
  ? Stress :: <No Stress Concern Present~Stress Concern Present> $dated <// Feeling of Stress :: <Not at all~Only a little~Very much~Rather much>~>
  {Social Connections|Social_isolation} :: <{<Socially Isolated~Moderately Isolated>|status=current}~{<Socially Integrated~Moderately Integrated>|status=none}> $dated
  ? Frequency of {Communication with Friends|Social_isolation} and Family :: <{Never|status=current}~{<More than three~Three> times|status=none} a week>
  ? <Attends Religious Services :: <Never~More than 4 times per year>~Active Member of Clubs or Organizations :: <Yes~No>> // Marital Status :: <Married~Widowed>
  {Intimate Partner Violence|Safety_concern Prior_trauma#2 kind=domestic_violence#2} :: <{Not At Risk|status=none status=no#2}~{At Risk|status=current status=yes#2}> $dated
  <Humiliation, Afraid, Rape, and Kick questionnaire // ~>{Fear|Safety_concern} of Current or Ex-Partner :: $yes_no
  ? {Emotionally Abused|Safety_concern Prior_trauma#2 kind=psychological#2} :: $abuse_answer
  ? {Physically Abused|Safety_concern Prior_trauma#2 kind=physical#2} :: $abuse_answer
  ? {Sexually Abused|Safety_concern Prior_trauma#2 kind=sexual#2} :: $abuse_answer
epic_housing: |
  {Housing Stability|Housing_insecurity} :: $risk
  <Housing Stability Vital Sign // ~>Unable to {Pay for Housing|Housing_insecurity kind=unstable} in the Last Year :: $yes_no
  ? Number of <Places Lived~Times Moved> in the Last Year :: <0..2>
  <{Unstable Housing|Housing_insecurity kind=unstable}~{Homeless|Housing_insecurity kind=homeless}> in the Last Year :: $yes_no
  {Utilities|Utilities_need} :: <{Not At Risk|status=none}~{At Risk|status=current}> $dated
  ? <AHC Utilities // ~>Threatened with loss of {utilities|Utilities_need} :: $yes_no
  ? Health Literacy :: <Adequate~Inadequate> Health Literacy $dated
  ? $audit
epic_summary: |
  + <Social Drivers of Health~SDOH~Social Determinants of Health with Concerns>
  ? <Tobacco Use :: <Low~Medium~High> Risk $dated // ~>{Smoking Tobacco Use|Tobacco form=smoked} :: <{Never|status=never}~{Former|status=past}~{Every Day|status=current frequency}>
  ? {Smokeless Tobacco Use|Tobacco form=smokeless} :: <{Never|status=never}~{Former|status=past}~{Current|status=current}>
  {Financial Resource Strain|Financial_strain} :: <$risk~Not on file>
  {Food Insecurity|Food_insecurity kind=shortage} :: <{No|status=none} Food Insecurity $dated~Food Insecurity {Present|status=current} $dated~Not on file>
  {Transportation Needs|Transportation_need} :: <{No|status=none} Transportation Needs~{Unmet|status=current} Transportation Needs~Not on file>
  ? Physical Activity :: <Not on file~Inactive>
  ? Stress :: <Not on file~Stress Concern Present>
  ? Social Connections :: <Not on file~Unknown $dated>
  ? Intimate Partner Violence :: Not on file
  {Housing Stability|Housing_insecurity} :: <$risk~Not on file>
  ? {Utilities|Utilities_need} :: <{Not At Risk|status=none}~{At Risk|status=current}~Not on file>
cerner: |
  + Social History
  {Alcohol|Alcohol} <- {Denies|status=none} Alcohol Use, $date~// Use :: {Current|status=current}. Type: $drink. Frequency: {1-2 times per <week~month>|frequency}.~// Use :: <{Past|status=past}~{Never|status=never}~{Denies|status=none}>>
  ? {Employment|Employment}/School // <Status :: ~>$work_status
  ? Home/Environment // {Lives|Living_arrangement status=current} with $company. <Living situation: {Home|residence=home}/Independent.~>
  ? $safe
  {<Substance Abuse~Substance Use>|Drug} <- {Denies|status=none} Substance Abuse, $date~// Use :: <{Current|status=current}~{Past|status=past}>. Type: {$drug_name|substance}.~// Use :: {Never|status=never}>
  {Tobacco|Tobacco form=smoked} // <Use :: ~><{Never|status=never} (less than 100 in lifetime)~{Former|status=past} smoker, quit more than 30 days ago~{<10 or more~5-9> cigarettes|status=current amount}/{day|frequency} in last 30 days>
  ? $vaping
veterans: |
  + <CLINICAL REMINDERS~Clinical Reminder Activity~>
  ? Tobacco Use Screening: // The <patient~Veteran> <has {never|status=never} used {tobacco|Tobacco}~is a {former|status=past} {tobacco user|Tobacco}~{uses|status=current} {tobacco|Tobacco} {<every day~some days>|frequency}>.
  ? Alcohol Use Screen (AUDIT-C): // $audit
  Homelessness/Food Insecurity Screen: // In the past 2 months, have you <had~been living in> stable {housing|Housing_insecurity} that you own, rent or share? :: <{Yes|status=none}<~ - Living in stable housing>~{No|status=current}<~ - Not living in stable housing>>
  Are you <worried~concerned> that you may {not have|Housing_insecurity kind=unstable} stable housing in the next 2 months? :: <{No|status=none}<~ - Not worried about housing>~{Yes|status=current}<~ - Worried about housing>>
  $food_worry :: $how_true
  ? $mind
general_practice: |
  + <Values and Investigations~Coded entries~Health status~Significant past>
  $uk_date $coded_entry
  $uk_date $coded_entry
  $uk_date $coded_entry
  ? $uk_date $coded_entry
  ? $uk_date $other_problem
admission: |
  + <Nursing Admission Assessment~Flowsheet Row Most Recent Value~Case Management Initial Assessment~Triage~Intake~>
  $other_row
  $home
  ? $safety
  $need
  ? $other_row
  ? $tobacco
  ? $alcohol
  ? $drug
  ? $need
screener: |
  + <Health-Related Social Needs~AHC-HRSN~Social needs screening~SDOH Screen~WellRx~>
  $housing
  $food
  $transport
  $utilities
  ? <$money~$isolation>
  ? $safety
prapare: |
  + <PRAPARE~Patient questionnaire~>
  ? $other_row
  ? $housing_today
  ? $work
  ? $in_year, which of these did <you~your household> have to go without? <Check all that apply.~> // $ticked_needs
  $transport
  $isolation
  ? How stressed are you? :: <Not at all~A little bit~Somewhat~Very much>
  $safe
hunger: |
  + <Hunger Vital Sign~Food screen~>
  $food_worry :: $how_true
  $food
  ? $need
violence: |
  + <HITS~HARK~Safety~Abuse screen~>
  $hurt
  ? $insulted
  $threatened
  ? $safety
checklist: |
  ? $other_row
  <Needs identified~Which of these do you need help with?~Areas of concern (check all that apply)~Unmet needs~I am having trouble with~Barriers to care> :: $ticked_needs
  $habit
  ? $need
needs: |
  + <Social needs~SDOH~Psychosocial~~>
  $need
  $need
  ? $other_row
  ? $need
  ? $need
  ? $habit
habits: |
  + <$social_heading~Habits~Lifestyle~>
  ? $other_row
  $tobacco
  $alcohol
  $drug
  ? $work
  ? $habit
  ? $need
one_row: |
  <$need~$habit>
problems: |
  + <Problem List~Patient Active Problem List~Diagnoses~Assessment~Past Medical History~Conditions>
  $other_problem
  $problem
  ? $other_problem
  $problem
  ? $problem
  ? $other_problem
family: |
  + <Family History~FAMILY HISTORY~FHx~Family Medical History>
  + <Problem Relation Age of Onset~>
  $family_row
  $family_row
  ? $family_row
  ? $family_row
  ? Social History // $habit
newborn: |
  + <Maternal History~Prenatal history~Newborn admission~Birth history>
  <Infant born at <35..41> weeks to a <18..41> year old G<1..4> mother~Mother's age :: <18..41>>
  ? <GBS~HIV~Hepatitis B> :: <Negative~Positive>
  <$mother {tobacco use|Tobacco}~{Smoking|Tobacco form=smoked experiencer=caregiver} in pregnancy~{Tobacco|Tobacco experiencer=caregiver}> :: $use
  <$mother {alcohol use|Alcohol}~{Alcohol|Alcohol experiencer=caregiver} during pregnancy~{Alcohol|Alcohol experiencer=caregiver}> :: $use
  ? <$mother {<drug use~substance use>|Drug}~{Drug use|Drug experiencer=caregiver}> :: $use
  ? $mother {depression|Mental_health} :: $yes_no
  ? {Smoke exposure|Tobacco form=smoked experiencer=caregiver} at home :: $yes_no
  ? <$food~$housing>
procedures: |
  + <Procedures~Health Maintenance~Orders~Care gaps~The following were done~Plan>
  $procedure
  $procedure
  $procedure
  ? $procedure
  ? $advice
questions: |
  + <Social needs~About you~Patient questionnaire~Screening~~~>
  $either_sense
  $either_sense
  ? $either_sense
  ? $either_sense
  ? $counted
leaflet: |
  ! $leaflet_question<~ $leaflet_question>
  ! <$offer~$leaflet_question $offer>
blanks: |
  ? $other_row
  $blank_label :: $blank
  ? $blank_label :: $blank
  <$counted~$counted~$work~$either_sense>
