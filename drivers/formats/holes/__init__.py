"""What a drilling database exports: sample registers, collars and surveys."""
