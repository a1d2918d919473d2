from support.subject import spawn, subject, subject_program

__all__ = ["spawn", "subject", "subject_program"]
