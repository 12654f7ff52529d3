version: 1
name: t-category
description: Give a cancer's T category from its pathology report, as a cancer registrar would.
rules:
  - The reports were scanned. Full stops stand where lines ended, and "l" or "I" may stand for 1, as in "pTla".
  - If the report states a pathological T category, take it. Quote the whole word that holds it, such as
    "pT2aN0MX". In the value, drop its prefix and its letter, so that ypT2b is T2. With several tumours, take the
    highest. An amendment overrules the first report.
  - If it states none, work the category out from the site, the size and how far the tumour invades, by the 7th
    edition of TNM as summarised below. Quote the words that give the size and the invasion. That is no guess.
  - Where the findings prove only a lower bound, as in a biopsy, give that bound. Leave the field empty only if the
    report gives neither a size nor an extent.
  - "Breast: T1 to 2 cm, T2 to 5 cm, T3 above; T4 in the chest wall, with ulcerated skin, or inflammatory.
    Only invasive tumour is measured."
  - "Lung: T1 to 3 cm; T2 to 7 cm, or in the visceral pleura or a main bronchus; T3 above 7 cm, in the chest wall or
    parietal pleura, or with a second nodule in its lobe; T4 in the mediastinum, or in another lobe of that side."
  - "Kidney: T1 to 7 cm and T2 above, while confined to it; T3 in the renal vein or its branches, or in sinus or
    perinephric fat; T4 beyond Gerota's fascia, or grown into the adrenal."
  - "Colon, rectum, stomach and oesophagus: T1 as deep as the submucosa; T2 in the muscularis propria; T3 through it,
    into subserosa, fat or adventitia; T4 through the serosal surface, or in another organ."
  - "Bladder: T1 in the lamina propria; T2 in the muscularis propria; T3 in the fat around it; T4 in the prostate's
    stroma, the uterus, the vagina or the pelvic wall."
  - "Prostate, once removed: T2 if confined to it; T3 outside the capsule, or in a seminal vesicle or the bladder
    neck; T4 in the rectum or the pelvic wall."
  - "Thyroid: T1 to 2 cm; T2 to 4 cm; T3 above, or just outside the gland; T4 in the larynx, trachea, oesophagus or
    recurrent nerve."
  - "Mouth and oropharynx: T1 to 2 cm; T2 to 4 cm; T3 above; T4 through cortical bone, or in the tongue's extrinsic
    muscles or the skin. Larynx: T1 in one subsite; T2 in a neighbouring one too; T3 with a fixed cord, or in the
    paraglottic or pre-epiglottic space; T4 through the thyroid cartilage, or outside the larynx."
  - "Liver: T1 single, with no vascular invasion; T2 single with it, or several to 5 cm; T3 several with one above
    5 cm, or in a major vein; T4 in another organ. Pancreas: T1 to 2 cm and T2 above, while confined to it; T3
    outside it; T4 in the coeliac or superior mesenteric artery."
  - "Adrenal cortex: T1 to 5 cm and T2 above, while confined to it; T3 in the fat around it; T4 in another organ.
    Testis: T1 confined, with no vascular invasion; T2 with it, or in the tunica vaginalis; T3 in the cord; T4 in the
    scrotum."
  - "Cervix: T1 confined to the uterus; T2 in the parametrium or upper vagina; T3 at the pelvic wall or lower vagina;
    T4 in the mucosa of the bladder or rectum."
  - "Melanoma of the skin, by thickness: T1 to 1 mm; T2 to 2 mm; T3 to 4 mm; T4 above. Of the choroid, roughly: T1
    with a base to 12 mm and a height to 3 mm; T2 to 15 and 6 mm, or 12 and 9 mm; T4 with a base above 18 mm or a
    height above 15 mm; T3 between."
  - "Pleural mesothelioma: T1 in the pleura; T2 in the lung or the diaphragm's muscle; T3 in the endothoracic fascia,
    mediastinal fat, part of the pericardium or one spot of the chest wall; T4 diffusely in the chest wall, in a
    rib, or through the diaphragm or the pericardium."
fields:
  t_category:
    definition: The T category of the primary tumour.
    labels: {T1: "", T2: "", T3: "", T4: ""}
