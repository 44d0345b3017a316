"""What is known ahead: drivers, holidays, dates of the calendar and long cycles."""
