"""Answers to patients' questions, in the stages and the files of ArchEHR-QA."""
