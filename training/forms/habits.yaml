# Rows about tobacco, alcohol, drugs, work, the home, school and mental health.
packs: |
  <0.25~0.50~0.5~0.75~1~1.00~1.50~2~2.00>
smoked_amount: |
  {<1/2~1~1.5~2~0.5>|amount} {<ppd~PPD>|frequency}
  {<half a pack~one pack~a pack~1 pack~2 packs~two packs>|amount} {<a day~per day~daily~a week>|frequency}
  {<2..30> <cigarettes~cigs>|amount} {<a day~per day~daily>|frequency}
pack_years: |
  {<3..90><~ ~-><pack-years~pack years~pk-yrs>|amount}
drink: |
  {$poured_drink|substance}
drunk_amount: |
  {<2..12> <drinks~standard drinks~units>|amount} {<per week~a week~a day~weekly~per month>|frequency}
  {<2..8>|amount} {beers|substance} {<a night~daily~on weekends~per week>|frequency}
  {$measure|amount} of $drink {<daily~nightly~a week~most days>|frequency}
how_often: |
  {<daily~occasionally~rarely~socially~weekly~on weekends~twice a month~every day>|frequency}
drug_name: |
  <marijuana~cocaine~$smoked_drug~$injected_drug~$other_drug~$other_drug>
use: |
  {$present|status=current}
  {$present|status=current}
  {<Current~Current user~Active>|status=current}
  {<Daily~Occasional~Rarely~Sometimes~Some days>|status=current frequency}
  {$absent|status=none}
  {$absent|status=none}
  {<Never~never>|status=never}<~~ used>
  {<Former~Past~Not Currently~Not currently~In the past~Quit~Remote~Previous>|status=past}
  {<Quit~quit~Stopped>|status=past} {$ago|history}
yes_no: |
  <{$yes_word|status=current}~{$no_word|status=none}>
yes_no_use: |
  <$yes_no~$yes_no~$yes_no~{Never|status=never}~{<Not anymore~I quit~No longer~Used to>|status=past}>
smoking_status: |
  {<Never~never>|status=never}<~ Smoker~ smoked>
  {<Former~former~Ex>|status=past}<~ Smoker~ smoker>
  {Current|status=current} {<Every Day~Some Day~every day>|frequency} <Smoker~smoker>
  {<Every Day~Some Days>|status=current frequency}
  {<Light~Heavy>|status=current amount} <Smoker~tobacco smoker>
  {<Non-smoker~Nonsmoker>|status=none}
  <Never Assessed~Unknown if ever smoked>
smoking_lines: |
  <// Packs/day :: {$packs|amount}~> <// Years :: {<2..50><.00~>|duration}~> <// <Pack years~Total pack years~Pack-years> :: {<2..80><.00~.5~>|amount}~> <// Types :: {<Cigarettes~Cigarettes~Cigars~Pipe>|substance}~>
epic_smoking: |
  {Smoking status|Tobacco form=smoked} :: $smoking_status
  {Smoking status|Tobacco form=smoked} :: $smoking_status
  {Smoking status|Tobacco form=smoked} :: {Former|status=past}<~ Smoker> $smoking_lines // <Quit date~Last attempt to quit> :: {<$date~$year>|history} <// Years since quitting :: {<1..30>.<0..9>|history}~>
  {Smoking status|Tobacco form=smoked} :: <{<Every Day~Some Days>|status=current frequency}~{Current|status=current} {Every Day|frequency} Smoker> $smoking_lines
  {Smoking status|Tobacco form=smoked} :: {Former|status=past} // Current packs/day :: 0.00 // Average packs/day :: {$packs|amount} packs/day {for <5..45>.0 years|duration} ({<5..60>.0 ttl pk-yrs|amount}) <// Start date :: <1960..1989>~> // Quit date :: {<1995..2024>|history}
  {Smoking status|Tobacco form=smoked} :: {Every Day|status=current frequency} // Current packs/day :: {$packs|amount} // Average packs/day :: {$packs|amount} packs/day {for <5..45>.0 years|duration} ({<5..60>.0 ttl pk-yrs|amount})
smokeless: |
  {Smokeless tobacco|Tobacco form=smokeless} :: {Never|status=never}<~ Used>
  {Smokeless tobacco|Tobacco form=smokeless} :: <{Current|status=current}~{Former|status=past}><~ User> <// Types :: {<Chew~Snuff>|substance}~>
  {<Smokeless tobacco~Chewing tobacco~Smokeless~Snuff~Nicotine pouches>|Tobacco form=smokeless} :: $use
vaping: |
  {<Vaping Use~Vaping status~E-cigarette use>|Tobacco form=vaped} :: <{Never|status=never} <used~Used>~{Former|status=past}~{<Every day~Some days>|status=current frequency}>
  {<Vaping~Vape~E-cigarettes~E-cig use>|Tobacco form=vaped} :: $use
  Do you {vape|Tobacco form=vaped}? :: $yes_no_use
passive: |
  {<Passive~Secondhand~Second-hand>|experiencer=other} {<exposure~smoke exposure>|Tobacco form=smoked} :: <{Never|status=never}~{Past|status=past}~{Current|status=current}~$yes_no>
tobacco: |
  {<Tobacco~Tobacco use~Tobacco Use~Tob~Nicotine use~Tobacco history>|Tobacco} :: $use
  {<Tobacco~Tobacco use~Tobacco Use~Tob~Nicotine use>|Tobacco} :: $use
  {<Smoking~Smoker~Smokes~Cigarettes~Cigarette use~Smoking history>|Tobacco form=smoked} :: $use
  {<Tobacco~Tobacco use~Smoking>|Tobacco form=smoked} :: {<Yes~Current~Current smoker>|status=current}, $smoked_amount<~ {$years|duration}~, $pack_years>
  {<Tobacco~Tobacco use~Smoking>|Tobacco form=smoked} :: {<Former~Former smoker~Ex-smoker>|status=past}, <$pack_years~$smoked_amount {$years|duration}>, quit {$ago|history}
  {<Tobacco~Tobacco use>|Tobacco form=smoked} :: <{Never|status=never} smoker~{Non-smoker|status=none}>
  {<Tobacco~Nicotine>|Tobacco} :: <{vapes|status=current form=vaped method}~{chews|status=current form=smokeless method}> $how_often
  Current {smoker|Tobacco form=smoked} :: $yes_no
  Do you <~currently ><{smoke|Tobacco form=smoked}<~ cigarettes>~use {tobacco|Tobacco}<~ products>>? :: $yes_no_use
  Have you ever {smoked|Tobacco form=smoked}? :: <{$no_word|status=never}~Yes, {quit|status=past} {$ago|history}~Yes, {still do|status=current}>
  $in_year, have you used any {tobacco|Tobacco}? :: $yes_no
  $epic_smoking
epic_alcohol: |
  {Alcohol use|Alcohol} :: <{Yes|status=current}~{No|status=none}~{Never|status=never}~{Not Currently|status=past}>
  {Alcohol use|Alcohol} :: <{Yes|status=current}~{No|status=none}~{Never|status=never}~{Not Currently|status=past}>
  {Alcohol use|Alcohol} :: {Yes|status=current} // Alcohol/week :: {<1..21>.0 standard drinks|amount}<~ of alcohol> <// Types :: {<1..12> <Glasses~Cans~Shots>|amount} of $drink {per week|frequency}~// Comment :: $how_often~>
  {Alcohol use|Alcohol} :: {No|status=none} // Alcohol/week :: 0.0 <oz~standard drinks>
  {Alcohol use|Alcohol} :: {Not Currently|status=past} // Comment :: <quit~sober, last drink> {$ago|history}
audit_often: |
  <{Never|status=none}~{Never|status=none}~{<Monthly or less~2-4 times a month~2-3 times a week~4 or more times a week>|status=current frequency}~{<Less than monthly~Two to four times a month~Most days>|status=current frequency}>
audit: |
  How often <do you have a drink <with~that contains~containing>~did you drink any~do you drink> {alcohol|Alcohol}<~ in the past year>? :: $audit_often
  <Frequency of {Alcohol Consumption|Alcohol}~{Alcohol|Alcohol} frequency> :: $audit_often
  How often do you <drink~have anything containing> {alcohol|Alcohol}? :: {<Monthly or less~2-4 times a month~2-3 times a week>|status=current frequency} // How many drinks on a <usual~typical> day? :: {<1 or 2~3 or 4~5 or 6>|amount} // How often six or more <at once~on one occasion>? :: <Never~Less than monthly~Monthly>
  How often do you <drink~have anything containing> {alcohol|Alcohol}? :: {Never|status=none} // <Average Number of Drinks~How many drinks on a usual day?> :: <Patient does not drink~0> // <Frequency of Binge Drinking~How often six or more at once?> :: Never
alcohol: |
  {<Alcohol~Alcohol use~Alcohol Use~EtOH~ETOH~EtOH use~Alcohol intake~Drinking>|Alcohol} :: $use
  {<Alcohol~Alcohol use~Alcohol Use~EtOH~ETOH~Alcohol consumption>|Alcohol} :: $use
  {<Alcohol~Alcohol use~EtOH>|Alcohol} :: {<Yes~Current>|status=current}, $drunk_amount
  {<Alcohol~Alcohol use~EtOH>|Alcohol status=current} :: $drunk_amount
  {<Alcohol~Alcohol use~EtOH>|Alcohol} :: {<Sober~In recovery~None>|status=past} {since $year|history}
  Do you <drink~use~currently drink> {alcohol|Alcohol}? :: $yes_no_use
  $epic_alcohol
  $audit
epic_drug: |
  {Drug use|Drug} :: <{Yes|status=current}~{No|status=none}~{Never|status=never}~{Not Currently|status=past}>
  {Drug use|Drug} :: <{Yes|status=current}~{No|status=none}~{Never|status=never}~{Not Currently|status=past}>
  {Drug use|Drug} :: <{Yes|status=current}~{Not Currently|status=past}> // Types :: {<Marijuana~Cocaine~Heroin~Methamphetamines>|substance}<~, {IV|method}>
drug: |
  {<Drugs~Drug use~Drug Use~Illicits~Substance use~Substance abuse~IVDU>|Drug} :: $use
  {{<Illicit~Recreational~Street>|substance} <drugs~drug use>|Drug} :: $use
  {<Marijuana~Cannabis~Cocaine~Heroin>|Drug substance} :: $use
  {<Drugs~Drug use~Illicits~Substance use>|Drug} :: <{Yes|status=current}, {$drug_name|substance} $how_often~{<Former~Past>|status=past} {$drug_name|substance}, last used {$ago|history}>
  <Do you use~Are you using~$in_year, have you used> {{<street~recreational~illegal>|substance} drugs|Drug}? :: $yes_no_use
  $epic_drug
work_status: |
  {<Employed~Full time~Full-time~Part time~Part-time work~Self-employed~Working~Employed full time>|status=employed}
  {<Unemployed~Not employed~Not working~Unemployed, seeking work~Laid off~None>|status=unemployed}
  {<Retired~retired>|status=retired}<~ {$job|occupation}>
  {<Disabled~On disability~SSDI>|status=on_disability}
  <{<Homemaker~Stay-at-home parent>|status=homemaker}~{$job|status=employed occupation}>
work: |
  {<Occupation~Employment~Employment status~Work~Work status~Job>|Employment} :: $work_status
  {<Occupation~Employment~Employment status~Work~Work status~Job>|Employment} :: $work_status
  {Occupation|Employment status=employed} :: {$job|occupation}
  What is your <current~present> {work|Employment} <situation~status>? :: $work_status
  <{Employed|Employment}~Currently {working|Employment}~Do you have a {job|Employment}?~Are you {employed|Employment}?> :: <{$yes_word|status=employed}~{$no_word|status=unemployed}>
  <{Unemployed|Employment}~Are you {unemployed|Employment}?> :: <{$yes_word|status=unemployed}~$no_word>
  <{Retired|Employment} :: <{$yes_word|status=retired}~$no_word>~On {disability|Employment} :: <{$yes_word|status=on_disability}~$no_word~Applied~Pending>>
company: |
  <{<Alone~alone~Self>|household=alone}~{<Spouse~Wife~Husband~Partner~Significant other>|household=with_partner}~{<Daughter~Son~Sister~Adult children~Family>|household=with_other_relatives}~{<Roommate~Friends>|household=with_others}>
dwelling: |
  {<House~Apartment~Private residence~Mobile home~Own home~Two-story house>|residence=home}
  {<Nursing home~Assisted living~Group home~Skilled nursing facility>|residence=institution}
  {<Homeless~Shelter~Car~Street~Tent~Unhoused~Homeless shelter>|residence=homeless Housing_insecurity#2 status=current#2 kind=homeless#2}
  {<Motel~Couch surfing~Doubled up~Temporary housing>|residence=unstable Housing_insecurity#2 status=current#2 kind=unstable#2}
home: |
  {Lives|Living_arrangement status=current} <with~With> :: $company
  {<Living situation~Living arrangement~Living Arrangements>|Living_arrangement status=current} :: <$company~$dwelling~$dwelling>
  {<Residence~Housing~Housing status~Housing type>|Living_arrangement status=current} :: $dwelling
  <Who do you {live|Living_arrangement status=current} with? :: $company~Where are you {<living~staying>|Living_arrangement status=current} now? :: $dwelling>
  {Lives|Living_arrangement} {alone|household=alone} :: <{$yes_word|status=current}~$no_word>
school: |
  <{School|Education_access}~{Grade|Education_access}> :: {<Kindergarten~2nd~5th~7th grade~10th grade>|status=yes}
  <Attends {school|Education_access}~Enrolled in {school|Education_access}~Are you in {school|Education_access}?~Current {student|Education_access}> :: <{$yes_word|status=yes}~{$no_word|status=no}>
mind: |
  {<Depression~Anxiety~Suicidal ideation~PTSD~SI~Self-harm>|Mental_health} :: <{$present|status=current}~{$absent|status=none}~{$absent|status=none}>
  <Any thoughts of {suicide|Mental_health}?~Have you been treated for {depression|Mental_health}?> :: $yes_no
trauma: |
  <Childhood {abuse|Prior_trauma kind=psychological}~History of {sexual abuse|Prior_trauma kind=sexual}~{Trauma|Prior_trauma kind=psychological} history~Childhood {physical abuse|Prior_trauma kind=physical}~Parents {divorced|Prior_trauma kind=divorce_separation}~Recent {bereavement|Prior_trauma kind=loss}> :: <{$yes_word|status=yes}~{<$no_word~Denies>|status=no}>
  {Adopted|Adoption} at <birth~age <2..9>>
habit: |
  <$tobacco~$tobacco~$alcohol~$alcohol~$drug~$drug~$vaping~$smokeless~$work~$home~$mind~$trauma~$school>
mother: |
  {<Maternal~Mother's~Mom's>|experiencer=caregiver}
problem: |
  {Tobacco use|Tobacco status=current} disorder<~ F17.200~ (F17.200)~, moderate>
  {Nicotine dependence|Tobacco status=current}, <{cigarettes|substance form=smoked}<~, uncomplicated><~ F17.210~ (F17.210)>~{chewing tobacco|substance form=smokeless} F17.220~unspecified F17.200>
  <Z87.891 ~>{<Personal history~History>|status=past} of {<nicotine dependence~tobacco use>|Tobacco}
  <{Former|status=past}~{Current|status=current}> {smoker|Tobacco form=smoked}
  {Smokes|Tobacco status=current form=smoked} tobacco {daily|frequency} (finding)
  <{Alcohol use|Alcohol status=current} disorder~{<Alcohol dependence~Alcohol abuse~Alcoholism>|Alcohol status=current}><~, severe~ F10.20~ (F10.10)>
  {<Alcohol dependence~Alcohol abuse~AUD>|Alcohol}, in <~sustained >{remission|status=past}<~ F10.21>
  {<Opioid~Cannabis~Cocaine~Methamphetamine>|Drug substance} <use disorder~dependence~abuse><, {active|status=current}~, in {remission|status=past}>
  {<Cannabis~Cocaine~Opioid>|Drug substance status=current} <use disorder~abuse><~ (disorder)~, moderate>
  {<Homelessness~Homeless~Sheltered homelessness~Unsheltered homelessness>|Housing_insecurity status=current kind=homeless Living_arrangement#2 status=current#2 residence=homeless#2}<~ Z59.00~ (Z59.0)~ (finding)>
  {Housing instability|Housing_insecurity status=current kind=unstable}<~ Z59.819~, housed (Z59.811)>
  {Food insecurity|Food_insecurity status=current kind=shortage}<~ Z59.41~ (Z59.41)~ (finding)>
  {<Transportation insecurity~Lack of transportation~Transport problem>|Transportation_need status=current}<~ Z59.82~ (finding)>
  {<Financial insecurity~Financial strain~Financial difficulties~Extreme poverty>|Financial_strain status=current}<~ Z59.86~ (finding)>
  Inadequate housing {utilities|Utilities_need status=current}<~ Z59.12>
  {<Social isolation~Limited social contact~Loneliness>|Social_isolation status=current}<~ Z60.4~ (finding)>
  <Victim of ~>{<intimate partner abuse~domestic violence>|Safety_concern status=current Prior_trauma#2 status=yes#2 kind=domestic_violence#2}<~ (finding)~ T74.11XA>
  <{<Full-time~Part-time>|status=employed} {employment|Employment}~{<Unemployed~Unemployment>|Employment status=unemployed}><~ (finding)>
  {<Major depressive disorder~Generalized anxiety disorder~PTSD~Bipolar disorder~Depression>|Mental_health status=current}<~ (disorder)~, stable>
coded_entry: |
  <{Never|status=never} {smoked|Tobacco form=smoked} tobacco~{Ex-smoker|Tobacco status=past form=smoked}~{Current|status=current} {smoker|Tobacco form=smoked}~{Non-smoker|Tobacco status=none form=smoked}~{Stopped|status=past} {smoking|Tobacco form=smoked}~Cigarette {smoker|Tobacco status=current form=smoked}, {<5..30>|amount}/{day|frequency}~User of {electronic cigarette|Tobacco status=current form=vaped}>
  <{Alcohol consumption|Alcohol status=current} {<1..60> units|amount}/{week|frequency}~{Teetotaller|Alcohol status=none}~{Ex-drinker|Alcohol status=past}~{Alcohol consumption|Alcohol} {0|status=none} units/week>
  <{Lives|Living_arrangement status=current} {alone|household=alone}~{Lives|Living_arrangement status=current} in {care home|residence=institution}~{Retired|Employment status=retired}~{Unemployed|Employment status=unemployed}~{No fixed abode|Housing_insecurity status=current kind=homeless Living_arrangement#2 status=current#2 residence=homeless#2}~{Sofa surfer|Housing_insecurity status=current kind=unstable Living_arrangement#2 status=current#2 residence=unstable#2}>
  <{Fuel poverty|Utilities_need status=current}~In {debt|Financial_strain status=current}~{Feels lonely|Social_isolation status=current}~{Socially isolated|Social_isolation status=current}~Dependent on {food bank|Food_insecurity status=current kind=shortage}~{Rent arrears|Housing_insecurity status=current kind=unstable}~{No transport|Transportation_need status=current} available>
  <Smoking cessation advice~Alcohol screening offered~Medication review done~O/E - blood pressure 134/82~Seasonal influenza vaccination~Referral to social prescriber~Did not attend>
