# Small wordings that the other tables share, and the rows that state nothing.
date: |
  <1..12>/<1..28>/<2016..2026>
  0<1..9>/<10..28>/<2016..2026>
  <2016..2026>-0<1..9>-<10..28>
uk_date: |
  <10..28>-<Jan~Mar~May~Jun~Sep~Nov>-<2010..2026>
year: |
  <1975..2024>
ago: |
  <2..35> <years~years~yrs> ago
  <3..18> months ago
  <two~five~ten~twenty> years ago
  in $year
  in $year
  in <January~March~June~October> $year
  at age <25..68>
  last year
years: |
  for <2..50> years
  x <2..50> <yrs~years>
  for <about~over> <ten~fifteen~twenty~thirty~forty> years
  since age <12..24>
  since $year
who: |
  <$he~$he~$he~the patient~patient~pt~>
social_heading: |
  <Social History~SOCIAL HISTORY~SH~Social~SHx~Social Hx~HPI~Assessment~Subjective>
yes_word: |
  <Yes~Yes~Yes~Yes~yes~Y~YES>
no_word: |
  <No~No~No~No~no~N~NO>
present: |
  <$yes_word~$yes_word~$yes_word~+~(+)~Positive~Present~Endorses~Current~Reported>
absent: |
  <$no_word~$no_word~$no_word~Denies~denies~Denied~None~none~Negative~neg~(-)~Patient denies~None reported>
in_year: |
  <In the past 12 months~In the last year~Within the past year~Over the last 12 months~In the past 2 months~During the past six months>
unanswered: |
  <Not on file~Not on file~Unknown~unknown~Not asked~Not recorded~Not documented~Not assessed~N/A~Deferred>
  <Patient declined~Patient refused~Declined~Patient unable to answer~Unable to assess~Unable to obtain~UTA~Prefer not to say~I choose not to answer~No answer>
  <***~___~________~[ ]~--~\{YES/NO:<100..999>\}~[yes/no]~Choose an item.>
  <Yes / No~Y/N~Yes No~Yes/No/Unknown~Y N>
  <~>
  <~>
other_row: |
  Marital status :: <Married~Single~Divorced~Widowed~Separated>
  <Preferred language~Language> :: <English~Spanish~Somali~Vietnamese>
  <Interpreter needed~Advance directive~Veteran~Sexually active~Seat belt use~Firearms in home~Falls in past year~Hearing aids~Caffeine use~Exercise~Special diet~Pets~Smoke detectors~Recent travel~Drug allergies~Weight loss~Poor appetite~Flu vaccine~Isolation precautions~Food allergies> :: <$yes_word~$no_word>
  <Do you exercise regularly?~Do you wear a seat belt?~Have you fallen this year?~Do you drink coffee?~Do you have trouble swallowing food?~Do you have a dentist?~Do you need help reading hospital papers?~Have you served in the armed forces?~Do you have health insurance?~Any chest pain?~Would you like a call from our team?> :: <$yes_word~$no_word>
  <Mode of arrival~Transport~Arrived by> :: <Ambulance~Private car~Wheelchair~Walk-in>
  Isolation :: <Contact~Droplet~None~Standard>
  Insurance :: <Medicaid~Medicare~Self-pay~Commercial~Uninsured>
  <Highest education level~Education completed> :: <High school graduate~11th grade~Some college~GED~Bachelor's degree>
  <Number of children~Pain score~Fall risk score~Years of education> :: <0..9>
  Diet :: <Regular~Cardiac~Low sodium~Diabetic>
  Caffeine :: <1..5> <cups~drinks> <a day~daily>
other_problem: |
  <Essential hypertension<~ I10>~Type 2 diabetes<~ (E11.9)>~COPD<~ J44.9>~Hyperlipidemia<~ E78.5>~GERD~Chronic low back pain~CKD stage 3<~ (N18.30)>~Obesity~Asthma~Anemia~Atrial fibrillation<~ I48.91>>
  <Alcoholic cirrhosis<~ K70.30>~Drug-induced rash~Food allergy~Long-term drug therapy Z79.899~ADHD~Insomnia~Viral sinusitis (disorder)~Medication review due (situation)~Stress (finding)~Received higher education (finding)>
procedure: |
  <Screening for~Assessment of> <domestic abuse~drug abuse~substance use~anxiety~depression~alcohol misuse~food insecurity~tobacco use~health and social care needs~intimate partner violence><~ (procedure)>
  <Depression~Alcohol~Tobacco~Housing~Suicide risk~Social needs~Lung cancer~Fall risk~Drug abuse~Domestic violence> screening<~ (procedure)~ due~ - due $date~ ordered~ using a questionnaire>
  <Medication reconciliation~Colonoscopy~Urine drug screen~Smoking cessation education~Alcohol use disorders identification test~Dental care~Occupational therapy evaluation~Transport to radiology><~ (procedure)>
  <Norgestimate-ethinyl estradiol 28 day pack~Azithromycin 250 mg dose pack~Nicotine 21 mg/24 hr patch~Alcohol prep pads~Naloxone nasal spray~Sertraline 50 mg daily~Metformin 500 mg with food~Polyvinyl alcohol eye drops>
relative: |
  <Mother~Father~Brother~Sister~Maternal Grandmother~Paternal Grandfather~Maternal Uncle~Paternal Aunt~Son~Neg Hx>
family_illness: |
  <Alcohol abuse~Drug abuse~Depression~Alcoholism~EtOH abuse~Bipolar disorder~Anxiety disorder~Substance abuse~Suicide~Schizophrenia~Diabetes~Heart disease~Stroke~Lung cancer~Hypertension>
family_row: |
  $family_illness :: $relative<~~, $relative>
  $relative :: $family_illness<~, $family_illness>
  $family_illness $relative <~~<35..80>>
advice: |
  If you <smoke~vape~use tobacco~drink alcohol~use street drugs>, <ask us for help to stop~try to quit~tell your nurse~stop before surgery>.
  If you <are homeless~cannot pay your rent~run out of food~need a ride~feel unsafe at home~cannot afford your medicines~feel lonely~get a shut-off notice>, <call 211~tell your care team~ask for a social worker>.
  <Do not~Never~You should not> <drink alcohol~smoke~use recreational drugs> <while taking this medicine~for 24 hours~near oxygen~before the test>.
  <Smoking~Heavy drinking~Loneliness~Drug use~Food insecurity~Homelessness> <raises the risk of~can lead to~is linked to> <heart disease~stroke~poor health~falls>.
  <Help with~Leaflets on~Resources for> <food, housing and utilities~transportation~quitting smoking~domestic violence~rent and bills> can be found <at the front desk~on our website>.
other_sentence: |
  $who <is married~has two children~enjoys gardening~walks daily~drinks coffee every morning~worked with physical therapy~drinks plenty of water~has a poor appetite~came by bus~denies chest pain~has no drug allergies~works out twice a week~has applied for disability~is not unemployed~is on contact isolation~takes it with food>.
  <Follow up in <2..8> weeks~Blood pressure is at goal~ST depression in V5~Histologic grade 2~Will screen for social needs next visit~Smoking history is unknown~Vaccines are up to date>.
