"""Any number of classes: their study, their rules and their cautions."""
