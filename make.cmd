@echo off
rem The Makefile's "run" and "test" for Windows. PowerShell runs this even where it forbids scripts.
setlocal
set "venv=%~dp0.venv"
set "python=%venv%\Scripts\python.exe"

rem Later Pythons have no ready-built pysimdjson.
for %%v in (3.13 3.12 3.11) do if not exist "%python%" py -%%v -m venv "%venv%" >nul 2>nul
if not exist "%python%" python -m venv "%venv%"
if not exist "%python%" (
  echo Install Python 3.11, 3.12 or 3.13, and try again.
  exit /b 1
)

"%python%" "%~dp0scripts\make.py" %*
exit /b %errorlevel%
