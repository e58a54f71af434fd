"""Three small applications on real frameworks. Each is started as `python -m apps.NAME PORT`.

Any first part of a path names a copy of the sample data, made when it is first asked for, so that runs never meet.
/COPY/ is the application, and /COPY/data is what it holds now, in the form of sample.py.
"""
