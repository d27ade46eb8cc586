"""Networks that advise statistical translation: NNJM, SCDM and ICDM (Wu et al. 2017)."""
